// How a server is scraped, whether a job of prometheus.yml says it or one of the operator's monitors.
import { formatDuration, MINUTE, parseDuration, SECOND } from "../../base/duration.js";
import { durationField, flag, text } from "../files/fields.js";
import type { Yaml } from "../files/yaml.js";
import type { PrometheusMajor } from "../promql/series.js";
import type { Relabelling } from "../scrape/relabel.js";
import { jobName, type PrometheusFile } from "./file.js";
import { readRelabelling } from "./relabelling.js";
import { knownLabels, readTargets, type Targets } from "./targets.js";

export const SCRAPE_LIMITS = [
  "sample_limit",
  "target_limit",
  "label_limit",
  "label_name_length_limit",
  "label_value_length_limit",
  "body_size_limit",
] as const;

export type ScrapeLimit = (typeof SCRAPE_LIMITS)[number];

export interface ScrapeJob {
  name: string;
  node: Yaml;
  /** Undefined if a file that we weren't given sets it. */
  interval?: number;
  targets: Targets;
  /** Where the timeout is written. Relabelling may set another. */
  timeout?: Yaml | undefined;
  params: Yaml;
  metricRelabelling: Relabelling[];
  honorLabels: boolean;
  /** Where the limit in force is written, if there is one. */
  limitAt(key: ScrapeLimit): Yaml | undefined;
  /** The setting that stores classic histograms only as native ones. */
  convertsHistograms?: Yaml;
}

/** A limit of 0 is none, and leaves the one of the level above in force. */
export const isLimit = (node: Yaml): boolean => /^[^1-9]*[1-9]/.test(text(node));

export function readJob(node: Yaml, file: PrometheusFile, major: PrometheusMajor): ScrapeJob {
  const levels = (key: string): Yaml[] => [node.at(key), file.global.at(key)];
  const duration = (key: string): number | undefined => levels(key).map(durationField).find(Boolean);
  const setting = (key: string): Yaml | undefined =>
    [levels(key).find(({ value }) => value)].find((one) => one && flag(one));
  const interval = duration("scrape_interval") ?? MINUTE;
  const defaults = {
    job: jobName(node),
    __metrics_path__: text(node.at("metrics_path")) || "/metrics",
    __scheme__: text(node.at("scheme")) || "http",
    __scrape_interval__: formatDuration(interval),
    __scrape_timeout__: formatDuration(Math.min(interval, duration("scrape_timeout") ?? 10 * SECOND)),
  };
  const targets = readTargets(node, defaults, file, major);
  const own = knownLabels(targets).map(
    ({ __scrape_interval__ }) => parseDuration(__scrape_interval__ ?? "") ?? interval,
  );
  return {
    name: jobName(node),
    node,
    interval: own.reduce((a, b) => Math.max(a, b), 0) || interval,
    targets,
    timeout: levels("scrape_timeout").find(({ value }) => value),
    params: node.at("params"),
    metricRelabelling: readRelabelling(node.at("metric_relabel_configs"), major),
    honorLabels: flag(node.at("honor_labels")) ?? false,
    limitAt: (key) => levels(key).find(isLimit),
    convertsHistograms: setting("always_scrape_classic_histograms")
      ? undefined
      : setting("convert_classic_histograms_to_nhcb"),
  };
}
