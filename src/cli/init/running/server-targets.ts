// A job such as kubernetes-pods scrapes many programs, or one in several places. Only some of its targets are the server.

import { LIMITS } from "../../../base/limits.js";
import { groupBy } from "../../../base/memo.js";
import { InputError } from "../../../base/problem.js";
import { instantQuery } from "../../../prometheus/api/inventory.js";
import type { Api } from "../../../prometheus/api/request.js";
import { dropLabels, formatLabels, keepLabels, labelKey, labelValue } from "../../../prometheus/promql/labels.js";
import type { Labels } from "../../../prometheus/promql/series.js";
import type { Ask } from "../ask.js";
import { OF_A_SERVER } from "./jobs.js";

/** Replicas never differ in these. */
const DEPLOYMENT_LABELS =
  "app app_kubernetes_io_name k8s_app service container namespace kubernetes_namespace cluster env environment prometheus_replica".split(
    " ",
  );

export interface ServerTargets {
  targets: { labels: Labels; isUp: boolean }[];
  hasUp: boolean;
  /** What sets them apart from the job's other targets, and one of those. */
  own: Labels;
  stranger: Labels | undefined;
}

/** `wanted` are the labels that the command gives. */
export async function serverTargets(api: Api, job: string, wanted: Labels, ask: Ask): Promise<ServerTargets> {
  const selector = formatLabels({ ...wanted, job });
  const countOf = async (labels: Labels): Promise<number> =>
    (await instantQuery(api, `count(up${formatLabels({ ...labels, job })})`))[0]?.value ?? 0;
  const count = await countOf(wanted);
  if (count > LIMITS.jobTargets)
    throw new InputError({
      message: `the job "${job}" has ${count} targets, which is more than the limit of ${LIMITS.jobTargets}`,
      next: "Give the labels of the server's, as in --target app=NAME.",
    });
  const found = await instantQuery(api, count > 0 ? `up${selector}` : `count by (job, instance) (${selector})`);
  const all = found.map(({ labels, value }) => ({ labels: dropLabels(labels, ["__name__"]), isUp: value > 0 }));
  const differing = DEPLOYMENT_LABELS.filter((name) => new Set(all.map(({ labels }) => labels[name])).size > 1);
  const chosen = differing.length > 0 ? await chooseDeployment(api, { ...wanted, job }, differing, all, ask) : {};
  const targets = all.filter(({ labels }) =>
    differing.every((name) => labelValue(labels, name) === labelValue(chosen, name)),
  );
  const own = { ...wanted, ...chosen };
  const hasOthers = Object.keys(own).length > 0 && (await countOf({})) > targets.length;
  const stranger = hasOthers ? Object.fromEntries(Object.keys(own).map((name) => [name, "other"])) : undefined;
  return { targets, hasUp: count > 0, own, stranger };
}

/** The only one with a server's metrics, or else the user's answer. */
async function chooseDeployment(
  api: Api,
  labels: Labels,
  differing: string[],
  all: ServerTargets["targets"],
  ask: Ask,
): Promise<Labels> {
  const signs = formatLabels(labels).replace(/\}$/, `, ${OF_A_SERVER}}`);
  const exporting = await instantQuery(api, `count by (${differing.join(", ")}) (${signs})`);
  const likely = (exporting.length > 0 ? exporting : all).map((one) => keepLabels(one.labels, differing));
  const deployments = [...groupBy(likely, labelKey).values()].map(([first]) => first!);
  if (exporting.length === 1) return deployments[0]!;
  const choices = deployments.map((one) =>
    Object.entries(one)
      .map((pair) => pair.join("="))
      .join(" "),
  );
  const text = `Which targets of the job ${labels.job} are the server's?`;
  const answer = await ask({ text, guess: "", choices, needsTyping: true });
  if (!answer.isGuess) return deployments[choices.indexOf(answer.value)]!;
  throw new InputError({
    message: `the job "${labels.job}" scrapes ${choices.length} deployments that may be the server`,
    next: `Name one with --target. Choose from: ${choices.sort().slice(0, 20).join("; ")}.`,
  });
}
