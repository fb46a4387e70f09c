// One job's targets, as a running Prometheus has them.

import { formatDuration, HOUR, parseDuration, SECOND } from "../../../base/duration.js";
import { groupBy } from "../../../base/memo.js";
import { InputError } from "../../../base/problem.js";
import { matchersOf } from "../../../check/stack/alerting.js";
import {
  type ActiveTarget,
  activeTargets,
  type RunningPrometheus,
  sampleTimes,
} from "../../../prometheus/api/inventory.js";
import type { Api } from "../../../prometheus/api/request.js";
import { jobName } from "../../../prometheus/config/file.js";
import { items } from "../../../prometheus/files/fields.js";
import type { Yaml } from "../../../prometheus/files/yaml.js";
import { descendants } from "../../../prometheus/promql/ast.js";
import { dropLabels, formatLabels, labelValue } from "../../../prometheus/promql/labels.js";
import type { Matcher } from "../../../prometheus/promql/matchers.js";
import type { Labels } from "../../../prometheus/promql/series.js";
import type { RoutingConfig } from "../../../prometheus/routing/config.js";
import type { RuleSet } from "../../../prometheus/rules/rule-set.js";
import { commonLabels } from "../../../setup/config/prometheus.js";
import { MOST_REPLICAS } from "../../../setup/config/world.js";
import { findMentions } from "../rule-labels.js";
import type { ServerTargets } from "./server-targets.js";

/** Replicas that the rules and routes treat alike. */
export interface Replicas {
  /** Without `instance`. */
  labels: Labels;
  /** The labels that all these replicas share, which serve to select them. */
  common: Labels;
  instances: string[];
}

export interface RunningJob extends Omit<ServerTargets, "targets"> {
  job: string;
  /** The largest first. */
  groups: Replicas[];
  /** Each replica's value of the labels that differ among them and are used. */
  replicaLabels: Record<string, string[]> | undefined;
  /** All the labels of one target of the first group, which is up. */
  sampled: Labels;
  /** Where each instance is scraped, if the API tells. */
  addresses: Map<string, string>;
  /** Its job in the running config, if there is just one and it is shown. */
  pool: Yaml | undefined;
  isDiscovered: boolean;
  /** Undefined if it has too few samples to tell. */
  interval: number | undefined;
  /** How far back the sampled target's history goes, up to an hour, and in how many samples. */
  history: { span: number; scrapes: number };
}

/** What the rules and routes do with labels. */
interface LabelUses {
  matchers: Matcher[];
  /** Whether they match on it, group by it or join on it. */
  tellsApart(name: string): boolean;
}

export function labelUses(ruleSet: RuleSet, routing: RoutingConfig | undefined): LabelUses {
  const matchers = [...findMentions(ruleSet).flatMap((one) => one.matchers), ...(routing ? matchersOf(routing) : [])];
  const grouped = ruleSet.rules
    .flatMap(({ expr }) => descendants(expr))
    .flatMap((part) => (part.kind === "aggregation" ? part.grouping : part.kind === "binary" ? part.matching : []));
  // `without (instance)` keeps every other label, so each of them tells replicas apart.
  const keepsAll = grouped.some(({ keep, names }) => !keep && names.includes("instance"));
  const names = [
    ...matchers.map(({ name }) => name),
    ...grouped.flatMap(({ names }) => names),
    ...(routing?.inhibitions.flatMap(({ equal }) => equal) ?? []),
  ];
  return { matchers, tellsApart: (name) => keepsAll || names.includes(name) };
}

export async function readJob(
  api: Api,
  job: string,
  { targets, hasUp, own, stranger }: ServerTargets,
  prometheus: RunningPrometheus | undefined,
  uses: LabelUses,
): Promise<RunningJob> {
  const { matchers } = uses;
  const alike = [...groupBy(targets, ({ labels }) => treatmentOf(labels, matchers)).values()]
    .filter((some) => some.some(({ isUp }) => isUp))
    .sort((a, b) => b.length - a.length);
  if (alike.length === 0)
    throw new InputError({
      message:
        targets.length > 0 ? `every target of the job "${job}" is down` : `the job "${job}" has no such series now`,
      next: "Prometheus has nothing of the server to read. Mend the scrape, and run init again.",
    });
  const sampled = alike[0]!.find(({ isUp }) => isUp)!.labels;

  const pools = prometheus ? items(prometheus.config.at("scrape_configs")) : [];
  const instances = new Set(targets.map(({ labels }) => labels.instance));
  const ofJob = async (pool?: string): Promise<ActiveTarget[]> =>
    (await activeTargets(api, pool)).filter(({ labels }) => labels.job === job && instances.has(labels.instance));
  const named = hasUp && pools.some((one) => jobName(one) === job) ? await ofJob(job) : [];
  const active = !hasUp || named.length >= targets.length ? named : await ofJob();
  const poolNames = new Set(active.map(({ scrapePool }) => scrapePool));
  const times = hasUp ? await sampleTimes(api, `up${formatLabels(sampled)}[${formatDuration(HOUR)}]`) : [];
  const stated = active.flatMap(({ scrapeInterval = "" }) => parseDuration(scrapeInterval) ?? []);
  const groups = alike.map((some) =>
    some.map(({ labels }) => labels).sort((a, b) => (a.instance! < b.instance! ? -1 : 1)),
  );
  return {
    job,
    groups: groups.map((all) => replicasOf(all, uses)),
    replicaLabels: groups.length === 1 ? differingIn(groups[0]!, uses) : undefined,
    sampled,
    hasUp,
    own,
    stranger,
    addresses: new Map(active.map(({ labels, scrapeUrl }) => [labels.instance!, URL.parse(scrapeUrl)?.host ?? ""])),
    pool: poolNames.size === 1 ? pools.find((one) => poolNames.has(jobName(one))) : undefined,
    isDiscovered:
      active.length === 0 ||
      active.some(({ discoveredLabels }) => Object.keys(discoveredLabels).some((name) => name.startsWith("__meta_"))),
    interval: stated.length > 0 ? Math.max(...stated) : usualStep(times),
    history: { span: (times.at(-1) ?? 0) - (times[0] ?? 0), scrapes: times.length },
  };
}

function treatmentOf(labels: Labels, matchers: readonly Matcher[]): string {
  return matchers.map(({ name, test }) => (name === "instance" ? "" : Number(test(labelValue(labels, name))))).join();
}

/** A label that differs among them, as `pod` does, is kept only if it is used. It then has the first one's value. */
function replicasOf(all: Labels[], { tellsApart }: LabelUses): Replicas {
  const common = dropLabels(commonLabels(all), ["instance"]);
  const isKept = ([name]: [string, string]): boolean => name in common || (name !== "instance" && tellsApart(name));
  return {
    common,
    labels: Object.fromEntries(Object.entries(all[0]!).filter(isKept)),
    instances: [...new Set(all.map(({ instance = "" }) => instance))],
  };
}

function differingIn(all: Labels[], uses: LabelUses): Record<string, string[]> | undefined {
  const differing = Object.keys(replicasOf(all, uses).labels)
    .map((name) => [name, all.slice(0, MOST_REPLICAS).map((one) => labelValue(one, name))] as const)
    .filter(([, values]) => new Set(values).size > 1);
  return differing.length > 0 ? Object.fromEntries(differing) : undefined;
}

/** The median, to the second. */
function usualStep(times: number[]): number | undefined {
  const steps = times.slice(1).map((time, i) => time - times[i]!);
  return steps.length < 3 ? undefined : Math.round(steps.sort((a, b) => a - b)[steps.length >> 1]! / SECOND) * SECOND;
}
