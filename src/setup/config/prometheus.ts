// What a team's Prometheus does to the server's series and to alerts.
import type { Located } from "../../base/document.js";
import { formatDuration } from "../../base/duration.js";
import { InputError } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { findPrometheusFile, jobName, type PrometheusFile } from "../../prometheus/config/file.js";
import { specOf } from "../../prometheus/config/operator.js";
import { inCamelCase, readRelabelling } from "../../prometheus/config/relabelling.js";
import { alertmanagersOf, externalLabelsOf, labelDrops } from "../../prometheus/config/ruler.js";
import { alertmanagerTargets, hasTargets, withoutInternalLabels } from "../../prometheus/config/targets.js";
import { durationField, items, textMap } from "../../prometheus/files/fields.js";
import type { Unwrapped } from "../../prometheus/files/kubernetes.js";
import type { Yaml } from "../../prometheus/files/yaml.js";
import { dropLabels, labelValue } from "../../prometheus/promql/labels.js";
import type { Labels, PrometheusMajor } from "../../prometheus/promql/series.js";
import type { Relabelling } from "../../prometheus/scrape/relabel.js";
import { type DeployedPrometheus, notAPrometheusConfig, obvious, readDeployed } from "./deployed.js";
import { INTERVAL_RANGE, isInterval } from "./keys.js";
import { readStatedStack, type StatedStack } from "./prometheus-keys.js";
import type { ConfigFile } from "./schema.js";

export { jobName };

interface ScrapeSettings {
  /** The longer of the stated and the real one, of each that is known. */
  intervals: { scrape?: number; evaluation?: number };
  externalLabels: Labels;
  queryOffset?: number;
  alertRelabelling: Relabelling[];
  /** The target's, but for `instance`. */
  labels: Labels;
  instances: string[];
  relabelling: Relabelling[];
  honorLabels: boolean;
}

export function readScrapeJob(
  config: Located<ConfigFile>,
  near: (path: string) => string,
  major: PrometheusMajor,
): ScrapeSettings {
  const stack = readStatedStack({ ...config, near });
  const deployed = readDeployed({ stack, rules: (config.value.rules ?? []).map(near), major, placeOf: config.placeOf });
  const { file, job, scraper, ruler } = deployed;
  const fitting = (all: Labels[] = []): Labels[] =>
    all.map(withoutInternalLabels).filter((labels) => fitsTarget(labels, stack));
  const listed = fitting(job?.targets.kept);
  const discovered = commonLabels(fitting(job?.targets.discovered.map(({ labels }) => labels)));
  const own = listed[0] ?? { ...(file && job ? { job: job.name } : {}), ...discovered };
  const externalOf = (resource: Unwrapped | undefined): Labels =>
    file ? textMap(file.global.at("external_labels")) : resource ? externalLabelsOf(resource) : {};
  // Another program reads the series with the external labels of the Prometheus that scraped them.
  const isReadElsewhere = stack.hasRulesElsewhere || ruler?.kind === "ThanosRuler";
  return {
    intervals: testedIntervals(deployed, stack),
    externalLabels: externalOf(ruler),
    queryOffset: file
      ? durationField(file.global.at("rule_query_offset"))
      : ruler && durationField(specOf(ruler).at("ruleQueryOffset")),
    alertRelabelling: stack.hasRulesElsewhere ? [] : readAlertRelabelling(deployed, major),
    labels: dropLabels({ ...(isReadElsewhere ? externalOf(scraper) : {}), ...own }, ["instance"]),
    instances: [...new Set(listed.map(({ instance }) => instance!))],
    relabelling: job?.metricRelabelling ?? [],
    honorLabels: job?.honorLabels ?? false,
  };
}

function commonLabels([first = {}, ...others]: Labels[]): Labels {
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

/** The steps for all Alertmanagers, then those of the first that can be reached. One that gets every alert comes first. */
function readAlertRelabelling({ file, ruler }: DeployedPrometheus, major: PrometheusMajor): Relabelling[] {
  const first = (own: Relabelling[][]): Relabelling[] => own.find((steps) => steps.length === 0) ?? own[0] ?? [];
  if (!file) {
    if (!ruler) return [];
    const stepsOf = (entry: Yaml): Relabelling[] => readRelabelling(entry.at("alertRelabelings"), major, inCamelCase);
    return [...labelDrops(ruler), ...first(alertmanagersOf(ruler, major).map(stepsOf))];
  }
  const stepsOf = (node: Yaml): Relabelling[] => readRelabelling(node.at("alert_relabel_configs"), major);
  const alerting = file.document.at("alerting");
  const reached = items(alerting.at("alertmanagers")).filter((entry) =>
    hasTargets(alertmanagerTargets(entry, file, major)),
  );
  return [...stepsOf(alerting), ...first(reached.map(stepsOf))];
}

export function readPrometheus(path: string): PrometheusFile {
  return findPrometheusFile(readSource(path)) ?? notAPrometheusConfig(path);
}

export const obviousJob = (jobs: Yaml[]): Yaml | undefined => obvious(jobs, jobName);
