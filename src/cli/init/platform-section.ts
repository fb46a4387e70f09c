// The `platform` and `background` of a new firedrill.yaml: what watches the server from outside.
import { attemptInto } from "../../base/attempt.js";
import { readSource } from "../../base/read.js";
import { isPlatformMetric } from "../../check/rules/platform.js";
import { integer, items } from "../../prometheus/files/fields.js";
import { unwrap } from "../../prometheus/files/kubernetes.js";
import type { Yaml } from "../../prometheus/files/yaml.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import { type Ask, confirm } from "./ask.js";
import { comment, entry, guessMark, inline } from "./draft.js";
import { commonest, wantedValue } from "./rule-labels.js";

export interface Deployment {
  file: string;
  name: string;
  namespace: string | undefined;
  /** The kubelet's HTTP probes of each pod. */
  checksAMinute: number;
}

/** Of the runtime, the cluster or the blackbox exporter, and so not the server's own. */
export const isPlatformSeries = (name: string): boolean => isPlatformMetric(name) || name.startsWith("probe_");

const isAbout = (job: string, text: string): boolean => /mcp/i.test(text) || text.includes(job);

/** The Deployment that has the job's name, or else the only one whose name suggests the server and `mayBeOurs`. */
export function findDeployment(
  files: string[],
  job: string,
  mayBeOurs: (name: string) => boolean,
): Deployment | undefined {
  const likely = files
    .flatMap((file) => attemptInto([])(() => deploymentsIn(file)) ?? [])
    .filter(({ name }) => name === job || (isAbout(job, name) && mayBeOurs(name)));
  return likely.find(({ name }) => name === job) ?? (likely.length === 1 ? likely[0] : undefined);
}

function deploymentsIn(file: string): Deployment[] {
  return unwrap(readSource(file), { kinds: ["Deployment"], topKey: "spec" }).flatMap(
    ({ kind, name, namespace, document }) =>
      kind === "Deployment" && name ? { file, name, namespace, checksAMinute: checksAMinute(document) } : [],
  );
}

/** Kubernetes's `periodSeconds`. */
const DEFAULT_PERIOD = 10;

/** The first container is taken for the server: a sidecar's probes don't reach it. */
function checksAMinute(deployment: Yaml): number {
  const [server] = items(deployment.at("spec", "template", "spec", "containers"));
  return ["livenessProbe", "readinessProbe"]
    .filter((probe) => server?.at(probe, "httpGet").value)
    .reduce((sum, probe) => sum + 60 / (integer(server!.at(probe, "periodSeconds")) || DEFAULT_PERIOD), 0);
}

/** `background` can't be marked, so a reading that could put fewer checks in the model than the default stays a comment. */
export function backgroundSection(deployment: Deployment | undefined, hasSample: boolean): string[] {
  const heading = comment("The health checks and scrapes that each replica gets, or none. By default at least 12/m.");
  const checks = Math.ceil(deployment?.checksAMinute ?? 0);
  if (!deployment || checks <= 0) return [heading, comment("background: 12/m")];
  const line = entry(
    "background",
    `${checks}/m`,
    `the probes in ${deployment.file}. Add the scrapes, and a load balancer's checks`,
  );
  return [heading, checks >= 12 && !hasSample ? line : comment(line)];
}

export async function platformSection(
  selectors: Selector[],
  job: string,
  deployment: Deployment | undefined,
  ask: Ask,
): Promise<string[]> {
  const starting = (prefix: string): Selector[] => selectors.filter(({ name }) => name?.startsWith(prefix));
  const drafts = [
    ["kubernetes", kubernetesLabels(starting("kube_"), job, deployment), "Is this the server's Deployment?"],
    ["blackbox", blackboxLabels(starting("probe_"), job), "Are these the labels of a blackbox probe of the server?"],
  ] as const;
  const lines: string[] = [];
  let isAnyGuess = false;
  for (const [key, labels, question] of drafts) {
    if (!labels) continue;
    const { isYes, isGuess } = await confirm(ask, { text: `${question} ${inline(labels)}`, guess: true });
    if (isYes) lines.push(entry(key, labels, isGuess && "these series are about this server", "  "));
    isAnyGuess ||= isGuess;
  }
  if (lines.length === 0) return [];
  const heading = comment("The kube_* and probe_* series that follow the server's replicas.");
  return [heading, "platform:", ...guessMark(isAnyGuess, "  "), ...lines];
}

const namesServer = (job: string, { matchers }: Selector): boolean =>
  matchers.some(({ name, op, value }) => name !== "__name__" && !op.startsWith("!") && isAbout(job, value));

function kubernetesLabels(
  selectors: Selector[],
  job: string,
  found: Deployment | undefined,
): Record<string, string> | undefined {
  const isOfAnyWorkload = ({ matchers }: Selector): boolean =>
    !matchers.some(({ name, op }) => ["deployment", "pod", "container"].includes(name) && !op.startsWith("!"));
  const workloads = selectors.filter(({ name }) => /^kube_(deployment|pod)_/.test(name!));
  const named = workloads.filter((selector) => namesServer(job, selector));
  const ours = named.length > 0 ? named : workloads.filter(isOfAnyWorkload);
  if (ours.length === 0) return undefined;
  // Without these the series that we make would not be those that the rules select.
  const selected = ["job", "cluster", "namespace", "container"].map((label) => [label, commonest(ours, label)]);
  const deployment = commonest(ours, "deployment") ?? found?.name ?? commonest(ours, "pod")?.replace(/-$/, "") ?? job;
  return {
    ...Object.fromEntries(selected.filter(([, value]) => value)),
    ...(found?.name === deployment && found.namespace && { namespace: found.namespace }),
    deployment,
  };
}

function blackboxLabels(selectors: Selector[], job: string): Record<string, string> | undefined {
  const probe =
    selectors.find((selector) => namesServer(job, selector)) ??
    selectors.find(({ matchers }) => matchers.every(({ name }) => name === "__name__" || name === "job"));
  if (!probe) return undefined;
  const wanted = probe.matchers
    .filter(({ name }) => !name.startsWith("__") && name !== "le")
    .map((matcher) => [matcher.name, wantedValue(matcher)]);
  return { job: "blackbox", ...Object.fromEntries(wanted.filter(([, value]) => value)) };
}
