// What prometheus.yml says of the job that scrapes the server.
import { dirname, resolve } from "node:path";
import type { Located } from "../../base/document.js";
import { InputError } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { didYouMean } from "../../base/suggest.js";
import { durationField, flag, items, refuse, refuseTypos, text, textMap } from "../../prometheus/files/fields.js";
import { unwrap } from "../../prometheus/files/kubernetes.js";
import { parseDocuments, type Yaml } from "../../prometheus/files/yaml.js";
import { dropLabels, labelValue, withLabels } from "../../prometheus/promql/labels.js";
import type { Labels, PrometheusMajor } from "../../prometheus/promql/series.js";
import { matchingFiles } from "../../prometheus/rules/load.js";
import { type Relabelling, relabel } from "../../prometheus/scrape/relabel.js";
import { INTERVAL_RANGE, isInterval } from "./keys.js";
import { readRelabelling } from "./relabelling.js";
import type { ConfigFile } from "./schema.js";

interface ScrapeJob {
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

const NO_JOB: ScrapeJob = {
  intervals: {},
  externalLabels: {},
  alertRelabelling: [],
  labels: {},
  instances: [],
  relabelling: [],
  honorLabels: false,
};

const JOB_KEYS = [
  "job_name",
  "scrape_interval",
  "metrics_path",
  "honor_labels",
  "static_configs",
  "relabel_configs",
  "metric_relabel_configs",
];

export function readScrapeJob(
  config: Located<ConfigFile>,
  near: (path: string) => string,
  major: PrometheusMajor,
): ScrapeJob {
  const file = config.value.prometheus?.file;
  if (file === undefined) return NO_JOB;
  const { document, global, jobs } = readPrometheus(near(file));
  const job = chooseJob(jobs, config, major);
  const scrape = intervalAt(job?.at("scrape_interval")) ?? intervalAt(global.at("scrape_interval"));
  const evaluation = intervalAt(global.at("evaluation_interval"));
  const common = {
    intervals: { ...(scrape && { scrape }), ...(evaluation && { evaluation }) },
    externalLabels: textMap(global.at("external_labels")),
    queryOffset: durationField(global.at("rule_query_offset")),
    alertRelabelling: readAlertRelabelling(document.at("alerting")),
  };
  if (!job) return { ...NO_JOB, ...common };
  const wanted = Object.entries(config.value.target ?? {});
  const fits = (labels: Labels): boolean =>
    wanted.every(([name, value]) => [value, ""].includes(labelValue(labels, name)));
  const targets = staticTargets(job, major).filter(fits);
  return {
    ...common,
    labels: dropLabels(targets[0] ?? { job: jobName(job) }, ["instance"]),
    instances: [...new Set(targets.map(({ instance }) => instance!))],
    relabelling: readRelabelling(job.at("metric_relabel_configs")),
    honorLabels: flag(job.at("honor_labels")) ?? false,
  };
}

/** The steps for all Alertmanagers, then those of the first. */
function readAlertRelabelling(alerting: Yaml): Relabelling[] {
  return [alerting, alerting.at("alertmanagers", 0)].flatMap((one) => readRelabelling(one.at("alert_relabel_configs")));
}

export const jobName = (job: Yaml): string => text(job.at("job_name"));

export function readPrometheus(path: string): { document: Yaml; global: Yaml; jobs: Yaml[] } {
  const source = readSource(path);
  const isConfig = (document: Yaml): boolean =>
    ["global", "scrape_configs", "scrape_config_files", "rule_files"].some(
      (key) => document.at(key).value !== undefined,
    );
  const document = unwrap(source, { kinds: [], topKey: "scrape_configs" })
    .map((one) => one.document)
    .find(isConfig);
  if (!document) {
    const next = "Point `prometheus` at the file that has `scrape_configs`, or give `intervals` and `target` yourself.";
    throw new InputError({ file: source.file, line: 1, message: "this is not a Prometheus config", next });
  }
  const included = items(document.at("scrape_config_files")).flatMap((entry) => {
    const files = matchingFiles(text(entry), { cwd: dirname(path) });
    if (files.length === 0) refuse(entry, `no file matches ${text(entry)}`, "Make the path relative to this file.");
    return files.flatMap((file) => parseDocuments(readSource(resolve(file))));
  });
  const jobs = [document, ...included].flatMap((one) => items(one.at("scrape_configs")));
  refuseTypos(document, ["global", "alerting", "scrape_configs", "scrape_config_files"]);
  refuseTypos(document.at("alerting"), ["alertmanagers", "alert_relabel_configs"]);
  refuseTypos(document.at("global"), [
    "scrape_interval",
    "evaluation_interval",
    "external_labels",
    "rule_query_offset",
  ]);
  for (const job of jobs) refuseTypos(job, JOB_KEYS);
  return { document, global: document.at("global"), jobs };
}

/** The only job, or the only one that has "mcp" in its name. */
export function obviousJob(jobs: Yaml[]): Yaml | undefined {
  const likely = jobs.length > 1 ? jobs.filter((job) => /mcp/i.test(jobName(job))) : jobs;
  return likely.length === 1 ? likely[0] : undefined;
}

/** Another job's interval and relabelling could make a dead rule look alive, so doubt is refused. */
function chooseJob(jobs: Yaml[], { value, placeOf }: Located<ConfigFile>, major: PrometheusMajor): Yaml | undefined {
  const named = value.prometheus?.job;
  const wanted = named ?? value.target?.job;
  if (jobs.length === 0 && named === undefined) return undefined;
  const isLabelled = (job: Yaml): boolean => staticTargets(job, major).some((labels) => labels.job === wanted);
  const job =
    wanted === undefined ? obviousJob(jobs) : (jobs.find((one) => jobName(one) === wanted) ?? jobs.find(isLabelled));
  if (job) return job;
  const file = value.prometheus!.file;
  throw new InputError({
    ...placeOf(wanted === undefined || named ? ["prometheus", "job"] : ["target", "job"]),
    message: wanted === undefined ? `${file} has several jobs` : `${file} has no job "${wanted}"`,
    next: `Name the one that scrapes the server, as in "prometheus: { file: ${file}, job: NAME }". ${didYouMean(wanted ?? "", jobs.map(jobName))}`,
  });
}

function intervalAt(node: Yaml | undefined): number | undefined {
  const ms = node && durationField(node);
  if (ms && !isInterval(ms))
    refuse(
      node!,
      `to be tested, this interval ${INTERVAL_RANGE}`,
      "Shorten it, or leave `prometheus` out and give `intervals`.",
    );
  return ms || undefined;
}

function staticTargets(job: Yaml, major: PrometheusMajor): Labels[] {
  const steps = readRelabelling(job.at("relabel_configs"));
  const defaults = {
    job: jobName(job),
    __metrics_path__: text(job.at("metrics_path")) || "/metrics",
    __scheme__: text(job.at("scheme")) || "http",
  };
  return items(job.at("static_configs")).flatMap((group) =>
    items(group.at("targets")).flatMap((address) => {
      const labels = relabel(
        withLabels(defaults, { ...textMap(group.at("labels")), __address__: text(address) }),
        steps,
        major,
      );
      if (!labels) return [];
      const internal = Object.keys(labels).filter((name) => name.startsWith("__"));
      return { instance: labels.__address__ ?? "", ...dropLabels(labels, internal) };
    }),
  );
}
