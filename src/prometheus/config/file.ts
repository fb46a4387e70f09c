// prometheus.yml, with the files of jobs that it includes.
import { dirname } from "node:path";
import { formatDuration, MINUTE } from "../../base/duration.js";
import { formatPlace } from "../../base/problem.js";
import { readSource, type Source } from "../../base/read.js";
import { durationField, items, refuse, text } from "../files/fields.js";
import { unwrap } from "../files/kubernetes.js";
import { parseDocuments, type Yaml } from "../files/yaml.js";
import type { PrometheusMajor } from "../promql/series.js";
import { pathsMatching } from "./glob.js";
import { checkShape, PLACEHOLDER } from "./shape.js";

export interface PrometheusFile {
  document: Yaml;
  global: Yaml;
  jobs: Yaml[];
  /** What its relative paths start from. */
  folder: string;
  /** It is in a ConfigMap or a Secret, so all its paths are those of a container. */
  isMounted: boolean;
  /** The documents of its `scrape_config_files`. */
  included: Yaml[];
  /** Some of those are not here. */
  hasOtherJobs: boolean;
}

export const jobName = (job: Yaml): string => text(job.at("job_name"));

/** Undefined if the source holds no Prometheus config. */
export function findPrometheusFile(source: Source): PrometheusFile | undefined {
  const found = unwrap(source, { kinds: [], topKey: "scrape_configs" }).find(({ document }) =>
    ["global", "scrape_configs", "scrape_config_files", "rule_files"].some(
      (key) => document.at(key).value !== undefined,
    ),
  );
  if (!found) return undefined;
  const { document, kind } = found;
  const folder = dirname(source.file);
  const matches = items(document.at("scrape_config_files")).map((entry) => pathsMatching(text(entry), folder));
  const included = matches.flat().flatMap((file) => parseDocuments(readSource(file)));
  return {
    document,
    global: document.at("global"),
    jobs: [document, ...included].flatMap((one) => items(one.at("scrape_configs"))),
    folder,
    isMounted: kind !== undefined,
    included,
    hasOtherJobs: matches.some((files) => files.length === 0),
  };
}

/** Refuses a file with which Prometheus would not start, and returns the keys that we don't know. */
export function checkPrometheusFile(
  { document, included, global, jobs }: PrometheusFile,
  major: PrometheusMajor,
): Yaml[] {
  const unknown = checkShape(document, included, major);
  for (const node of [global, ...jobs]) {
    const [timeout, own, shared] = [
      node.at("scrape_timeout"),
      node.at("scrape_interval"),
      global.at("scrape_interval"),
    ];
    if ([timeout, own, shared].some((one) => PLACEHOLDER.test(text(one)))) continue;
    const interval = durationField(own) || durationField(shared) || MINUTE;
    if ((durationField(timeout) ?? 0) > interval) {
      const message = `scrape_timeout is longer than the interval of ${formatDuration(interval)}, so Prometheus refuses to start`;
      refuse(timeout, message, "Shorten it, or lengthen scrape_interval.");
    }
  }
  const seen = new Map<string, Yaml>();
  for (const job of jobs) {
    const first = seen.get(jobName(job));
    if (first) {
      const message = `there is already a job named "${jobName(job)}", so Prometheus refuses to start`;
      refuse(job.at("job_name"), message, `Rename it, or join it with the one at ${formatPlace(first.placeOf())}.`);
    }
    seen.set(jobName(job), job);
  }
  return unknown;
}
