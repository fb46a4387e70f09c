// What a team's Prometheus does to the server's series and to alerts.

import type { Located } from "../../base/document.js";
import { formatDuration } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { InputError } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { findPrometheusFile, type PrometheusFile } from "../../prometheus/config/file.js";
import { specOf } from "../../prometheus/config/operator.js";
import { externalLabelsOf } from "../../prometheus/config/ruler.js";
import { withoutInternalLabels } from "../../prometheus/config/targets.js";
import { durationField, textMap } from "../../prometheus/files/fields.js";
import type { Unwrapped } from "../../prometheus/files/kubernetes.js";
import { dropLabels, labelKey, labelValue, withLabels } from "../../prometheus/promql/labels.js";
import type { Labels, PrometheusMajor } from "../../prometheus/promql/series.js";
import type { Relabelling } from "../../prometheus/scrape/relabel.js";
import { chosenEntries, distinctEntries, readAlerting } from "./alertmanagers.js";
import type { AlertmanagerEntry, TargetGroup } from "./alternatives.js";
import { type DeployedPrometheus, notAPrometheusConfig, readDeployed } from "./deployed.js";
import { INTERVAL_RANGE, isInterval } from "./keys.js";
import { readStatedStack, type StatedStack } from "./prometheus-keys.js";
import type { ConfigFile } from "./schema.js";
import { type IsUnscraped, unscrapedTest } from "./unscraped.js";

interface ScrapeSettings {
  /** The longer of the stated and the real one, of each that is known. */
  intervals: { scrape?: number; evaluation?: number };
  externalLabels: Labels;
  queryOffset?: number;
  alertRelabelling: Relabelling[];
  alertmanagers: AlertmanagerEntry[];
  /** At least one. */
  targets: TargetGroup[];
  isUnscraped: IsUnscraped | undefined;
  relabelling: Relabelling[];
  honorLabels: boolean;
}

export function readScrapeJob(
  config: Located<ConfigFile>,
  near: (path: string) => string,
  major: PrometheusMajor,
  sampled: ReadonlySet<string> | undefined,
): ScrapeSettings {
  const stack = readStatedStack({ ...config, near });
  const deployed = readDeployed({ stack, rules: (config.value.rules ?? []).map(near), major, placeOf: config.placeOf });
  const { file, job, scraper, ruler } = deployed;
  const fitting = (all: Labels[] = []): Labels[] =>
    all.map(withoutInternalLabels).filter((labels) => fitsTarget(labels, stack));
  const listed = fitting(job?.targets.kept);
  const found = fitting(job?.targets.discovered.map(({ labels }) => labels));
  const jobLabel = job ? file && job.name : stack.job;
  const discovered: Labels = { ...(jobLabel && { job: jobLabel }), ...commonLabels(found) };
  const own = listed.length === 0 || found.length > 0 ? [...listed, discovered] : listed;
  const externalOf = (resource: Unwrapped | undefined): Labels =>
    file ? textMap(file.global.at("external_labels")) : resource ? externalLabelsOf(resource) : {};
  // Another program reads the series with the external labels of the Prometheus that scraped them.
  const isReadElsewhere = stack.hasRulesElsewhere || ruler?.kind === "ThanosRuler";
  const labelsOf = (labels: Labels): Labels =>
    withLabels(
      {},
      dropLabels({ ...(isReadElsewhere ? externalOf(scraper) : {}), ...labels, ...stack.target }, ["instance"]),
    );
  const targets = [...groupBy(own, (labels) => labelKey(labelsOf(labels))).values()].map((alike): TargetGroup => {
    const instances = [...alike.filter((one) => one !== discovered), ...listed].map(({ instance }) => instance!);
    return {
      labels: labelsOf(alike[0]!),
      instances: stack.target.instance === undefined ? [...new Set(instances)] : [stack.target.instance],
      place: job?.node.placeOf() ?? config.placeOf(["target"]),
    };
  });
  const alerting = stack.hasRulesElsewhere ? { shared: [], entries: [] } : readAlerting(deployed, major);
  const alertmanagers = distinctEntries(chosenEntries(alerting, stack.vouched));
  return {
    intervals: testedIntervals(deployed, stack),
    externalLabels: externalOf(ruler),
    queryOffset: file
      ? durationField(file.global.at("rule_query_offset"))
      : ruler && durationField(specOf(ruler).at("ruleQueryOffset")),
    alertRelabelling: alertmanagers[0]?.relabelling ?? alerting.shared,
    alertmanagers,
    targets,
    isUnscraped: unscrapedTest(deployed, stack, major, sampled),
    relabelling: job?.metricRelabelling ?? [],
    honorLabels: job?.honorLabels ?? false,
  };
}

export function commonLabels([first = {}, ...others]: Labels[]): Labels {
  return Object.fromEntries(
    Object.entries(first).filter(([name, value]) => others.every((one) => one[name] === value)),
  );
}

/** None of its labels contradicts `target`. */
export function fitsTarget(labels: Labels, { target }: StatedStack): boolean {
  return Object.entries(target).every(([name, value]) => [value, ""].includes(labelValue(labels, name)));
}

function testedIntervals(
  { intervals, file, job }: DeployedPrometheus,
  stack: StatedStack,
): ScrapeSettings["intervals"] {
  const entries = (["scrape", "evaluation"] as const).flatMap((setting) => {
    const stated = stack.intervals[setting];
    const isOverruled = stated && (setting === "evaluation" ? stack.hasRulesElsewhere : !job);
    const ms = isOverruled ? stated : Math.max(stated ?? 0, intervals[setting] ?? 0);
    if (ms === 0) return [];
    if (isInterval(ms)) return [[setting, ms]];
    const own =
      setting === "scrape" && job && (!file || job.node.at("scrape_interval").value) ? job.node : file?.global;
    throw new InputError({
      ...own?.placeOf([`${setting}_interval`]),
      message: `to be tested, this ${setting} interval of ${formatDuration(ms)} ${INTERVAL_RANGE}`,
      next: "Change it, or leave `prometheus` out and give `intervals`.",
    });
  });
  return Object.fromEntries(entries);
}

export function readPrometheus(path: string): PrometheusFile {
  return findPrometheusFile(readSource(path)) ?? notAPrometheusConfig(path);
}
