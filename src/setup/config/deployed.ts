// Finds a team's Prometheus in its files, and the job or the monitor that scrapes the server.
import { MINUTE } from "../../base/duration.js";
import { InputError, type Place } from "../../base/problem.js";
import { didYouMean } from "../../base/suggest.js";
import { checkPrometheusFile, findPrometheusFile, jobName, type PrometheusFile } from "../../prometheus/config/file.js";
import { readJob, type ScrapeJob } from "../../prometheus/config/job.js";
import { monitoredObjects, readMonitor } from "../../prometheus/config/monitor.js";
import {
  MONITORS,
  OPERATOR_INTERVAL,
  objectLabels,
  ofKind,
  ownerOf,
  RULERS,
  readObjects,
  SCRAPERS,
  selectsLabels,
  specOf,
  whyUnselected,
} from "../../prometheus/config/operator.js";
import { knownLabels } from "../../prometheus/config/targets.js";
import { durationField, textMap } from "../../prometheus/files/fields.js";
import { readShared, type Unwrapped } from "../../prometheus/files/kubernetes.js";
import type { Yaml } from "../../prometheus/files/yaml.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import type { StatedStack } from "./prometheus-keys.js";

export interface DeployedPrometheus {
  file?: PrometheusFile;
  unknownKeys: Yaml[];
  /** The Kubernetes objects in the file under `prometheus`, and among the rules. */
  objects: Unwrapped[];
  job?: ScrapeJob;
  /** What the job was read from, and the Prometheus resource that should take it up. */
  monitor?: Unwrapped;
  scraper?: Unwrapped;
  /** The resource that evaluates the rules. */
  ruler?: Unwrapped;
  /** As the files have them, or as Prometheus's defaults do. */
  intervals: { scrape?: number; evaluation?: number };
}

interface Context {
  stack: StatedStack;
  rules: string[];
  major: PrometheusMajor;
  placeOf(path: readonly PropertyKey[]): Place;
}

/** The names of jobs that scrape the monitoring itself, or the machine. */
export const PLATFORM_JOB =
  /^(prometheus|alertmanager|grafana|cadvisor|kubelet|kube-state-metrics|node|(node|blackbox)[-_]exporter)$/;

/** The job of our own monitor. It has "mcp" in its name, and is not the server's. */
const MONITOR_JOB = "mcp-monitor";

export function notAPrometheusConfig(file: string): never {
  const next =
    "Point `prometheus` at the file that has `scrape_configs` or the operator's resources, or give `intervals` and `target` yourself.";
  throw new InputError({ file, line: 1, message: "this is not a Prometheus config", next });
}

export function readDeployed(context: Context): DeployedPrometheus {
  const { stack, rules, major } = context;
  const file = stack.file === undefined ? undefined : findPrometheusFile(readShared(stack.file));
  const objects = readObjects(stack.file === undefined || rules.includes(stack.file) ? rules : [stack.file, ...rules]);
  if (file) {
    const unknownKeys = checkPrometheusFile(file, major);
    const job = chooseJob(file, context);
    const shared = (key: string): number => durationField(file.global.at(key)) || MINUTE;
    const intervals = {
      scrape: job?.interval ?? durationField(file.global.at("scrape_interval")),
      evaluation: shared("evaluation_interval"),
    };
    return { file, unknownKeys, objects, job, intervals };
  }
  const resources = ofKind(objects, [...SCRAPERS, ...RULERS, ...MONITORS]);
  if (stack.file !== undefined && !resources.some(({ document }) => document.file === readShared(stack.file!).file))
    notAPrometheusConfig(stack.file);
  const monitor = chooseMonitor(objects, stack);
  const scraper = monitor && ownerOf(monitor, ofKind(objects, SCRAPERS), objects);
  const job = monitor && readMonitor(monitor, scraper, objects, major);
  const evaluations = ofKind(objects, RULERS).map(
    (ruler) => durationField(specOf(ruler).at("evaluationInterval")) || OPERATOR_INTERVAL,
  );
  const evaluation = Math.max(0, ...evaluations) || undefined;
  const ruler = chooseRuler(objects, rules);
  return { unknownKeys: [], objects, job, monitor, scraper, ruler, intervals: { scrape: job?.interval, evaluation } };
}

/** The only one, or the only one that has "mcp" in its name. */
export function obvious<T>(all: T[], nameOf: (one: T) => string): T | undefined {
  const others = all.length > 1 ? all.filter((one) => nameOf(one) !== MONITOR_JOB) : all;
  const likely = others.length > 1 ? others.filter((one) => /mcp/i.test(nameOf(one))) : others;
  return likely.length === 1 ? likely[0] : undefined;
}

/** Another job's interval and relabelling could make a dead rule look alive, so doubt is refused. */
function chooseJob(file: PrometheusFile, { stack, major, placeOf }: Context): ScrapeJob | undefined {
  const { jobs } = file;
  const wanted = stack.job ?? stack.target.job;
  if (stack.job === undefined && (jobs.length === 0 || stack.pipeline === "pushed")) return undefined;
  const isLabelled = (job: Yaml): boolean =>
    knownLabels(readJob(job, file, major).targets).some(({ job }) => job === wanted);
  const job =
    wanted === undefined
      ? obvious(jobs, jobName)
      : (jobs.find((one) => jobName(one) === wanted) ?? jobs.find(isLabelled));
  if (job) return readJob(job, file, major);
  if (wanted !== undefined && file.hasOtherJobs) return undefined;
  const { file: name } = file.document;
  throw new InputError({
    ...placeOf(wanted === undefined || stack.job ? ["prometheus", "job"] : ["target", "job"]),
    message: wanted === undefined ? `${name} has several jobs` : `${name} has no job "${wanted}"`,
    next: `Name the one that scrapes the server, as in "prometheus: { file: ${name}, job: NAME }". ${didYouMean(wanted ?? "", jobs.map(jobName))}`,
  });
}

/** The `job` label of a ServiceMonitor's series is its Service's name, and of a PodMonitor's its own namespace and name. */
function chooseMonitor(objects: Unwrapped[], stack: StatedStack): Unwrapped | undefined {
  const wanted = stack.job ?? stack.target.job;
  const monitors = ofKind(objects, MONITORS).filter(({ name = "" }) => name === wanted || !PLATFORM_JOB.test(name));
  const service = ofKind(objects, ["Service"]).find(({ name }) => name === wanted);
  const selects = (monitor: Unwrapped): boolean => {
    const selector = specOf(monitor).at("selector");
    if (service) return selectsLabels(selector, objectLabels(service.document));
    return Object.values(textMap(selector.at("matchLabels"))).includes(wanted!);
  };
  const named =
    monitors.find(({ name, namespace }) => wanted === name || wanted === `${namespace}/${name}`) ??
    monitors.find(selects);
  if (named || stack.job !== undefined) return named;
  const isOurChart = ({ document }: Unwrapped): boolean =>
    objectLabels(document)["app.kubernetes.io/name"] === MONITOR_JOB;
  const only = obvious(
    monitors.filter((one) => !isOurChart(one)),
    ({ name = "" }) => name,
  );
  return only && !isOfAnother(only, objects, wanted) ? only : undefined;
}

/** With the server's monitor gone, the only one left may be that of its database. */
function isOfAnother(monitor: Unwrapped, objects: Unwrapped[], wanted: string | undefined): boolean {
  const isServer = ({ name = "" }: Unwrapped): boolean => name === wanted || /mcp/i.test(name);
  const { candidates, matching } = monitoredObjects(monitor, undefined, objects);
  return !isServer(monitor) && candidates.some(isServer) && !matching.some(isServer);
}

/** The one that selects most of the rules. */
function chooseRuler(objects: Unwrapped[], rules: string[]): Unwrapped | undefined {
  const rulers = ofKind(objects, RULERS);
  if (rulers.length < 2) return rulers[0];
  const resources = ofKind(readObjects(rules, ["PrometheusRule"]), ["PrometheusRule"]);
  const counts = rulers.map(
    (ruler) => resources.filter((one) => !whyUnselected(ruler, one, objects)?.isCertain).length,
  );
  return rulers[counts.indexOf(Math.max(...counts))];
}
