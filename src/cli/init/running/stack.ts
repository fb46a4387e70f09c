// Reads a running Prometheus into the sections of a new firedrill.yaml, and the files that they name.

import { formatDuration, MINUTE, parseDuration } from "../../../base/duration.js";
import { InputError } from "../../../base/problem.js";
import type { Source } from "../../../base/read.js";
import { recentJobs, runningPrometheus } from "../../../prometheus/api/inventory.js";
import type { Api } from "../../../prometheus/api/request.js";
import { LOOKBACK } from "../../../prometheus/promql/reads.js";
import type { Labels } from "../../../prometheus/promql/series.js";
import type { RoutingConfig } from "../../../prometheus/routing/config.js";
import { namesIn } from "../../../prometheus/scrape/exposition.js";
import type { MonitoringFinding } from "../../../report/findings.js";
import { INTERVAL_RANGE, isInterval } from "../../../setup/config/keys.js";
import { MOST_REPLICAS } from "../../../setup/config/world.js";
import type { Ask, UserAnswer } from "../ask.js";
import type { MonitoringFiles } from "../discover.js";
import { comment, entry, guessMark } from "../draft.js";
import type { Stack } from "../draft-config.js";
import { isPlatformSeries } from "../platform-section.js";
import { rulesSection } from "../rules-section.js";
import type { GivenSample } from "../scrape.js";
import type { ServerClues } from "../server-sections.js";
import { pairedByName } from "../servers.js";
import { askPipeline, guessPipeline, pipelineLines, type TargetSection } from "../target-section.js";
import { chooseJobs } from "./jobs.js";
import { readRules } from "./loaded-rules.js";
import { differenceOf, inOwnFile } from "./own-file.js";
import { type Rates, readRates } from "./rates.js";
import type { Mask } from "./saved-file.js";
import { savedPrometheus } from "./saved-prometheus.js";
import { serverTargets } from "./server-targets.js";
import { type StoredSample, storedSample } from "./stored-sample.js";
import { labelUses, type RunningJob, readJob } from "./targets.js";

export interface Reading {
  api: Api;
  found: MonitoringFiles;
  routing: RoutingConfig | undefined;
  jobs: string[];
  /** The labels of the servers' targets, as far as the command gives them. */
  target: Labels;
  samples: GivenSample[];
  mask: Mask;
  ask: Ask;
  problems: MonitoringFinding[];
  onProgress?: ((done: number, total: number) => void) | undefined;
}

export async function readStack(reading: Reading): Promise<Stack> {
  const { api, found, routing, mask, ask, problems, onProgress } = reading;
  const allJobs = await recentJobs(api);
  const names = await chooseJobs(api, allJobs, reading.jobs, ask);
  const given = pairedByName(reading.samples, names);
  let done = 0;
  const step = async <T>(read: Promise<T>): Promise<T> => {
    onProgress?.(done++, 2 + 3 * names.length);
    // Clears the progress line, since a question may come next.
    return read.finally(() => onProgress?.(1, 1));
  };
  const prometheus = await step(runningPrometheus(api));
  const { loaded, major, evaluation, section } = await step(
    readRules(api, prometheus, found.rules, { mask, problems }),
  );
  // With none loaded, some other program may evaluate the repository's.
  const rules = section.paths.length > 0 ? section : rulesSection(found, problems);
  const uses = labelUses(rules.ruleSet, routing);
  const recorded = new Set(loaded.filter(({ type }) => type === "recording").map(({ name }) => name));

  const measured: { job: RunningJob; stored: StoredSample; rates: Rates | undefined }[] = [];
  for (const name of names) {
    const targets = await serverTargets(api, name, reading.target, ask);
    const job = await step(readJob(api, name, targets, prometheus, uses));
    if (job.interval !== undefined && !isInterval(job.interval))
      throw new InputError({
        message: `"${name}" is scraped every ${formatDuration(job.interval)}. To be tested, the interval ${INTERVAL_RANGE}`,
      });
    const stored = await step(storedSample(api, job, { recorded, major, mask }));
    measured.push({ job, stored, rates: await step(readRates(api, job, stored.sample)) });
  }

  const jobs = measured.map(({ job }) => job);
  const saved =
    prometheus && savedPrometheus(prometheus, { servers: jobs, jobs: allJobs, ruleFiles: section.paths, mask });
  // The repository's file names no saved rules, and so would seem not to load them.
  const compared = saved && rules === section && !section.saved ? found.prometheus : [];
  const differences = compared.map((file) => differenceOf(file, saved!, jobs, major));
  const ownFile = compared.find((_, i) => differences[i] === undefined);
  if (!ownFile && compared[0])
    problems.push({
      file: compared[0],
      message: `the running Prometheus has other ${differences[0]} than this file, so ${saved!.file} is tested in its place`,
    });
  const files: Source[] = [...(section.saved ? [section.saved] : []), ...(saved && !ownFile ? [saved] : [])];
  const servers: ServerClues[] = [];
  for (const { job, stored, rates } of measured) {
    const sample = sampleOf(job, stored, given.get(job.job), problems);
    const pipeline = await pipelineOf(job, stored, ask);
    const target = prometheus
      ? knownTarget(job, ownFile ?? saved!.file, ownFile !== undefined, major, pipeline.isGuess)
      : partlyKnownTarget(job, evaluation);
    target.lines.push("", ...pipelineLines(pipeline));
    const { instances, labels } = job.groups[0]!;
    if (pipeline.value === "scraped") {
      const doubt =
        instances.length > MOST_REPLICAS && `it has ${instances.length}, and no more than these can be played`;
      target.lines.push(entry("replicas", Math.min(instances.length, MOST_REPLICAS), doubt));
      if (job.replicaLabels) target.lines.push(entry("replica_labels", job.replicaLabels));
    }
    const isWhole = job.groups.length === 1 && pipeline.value === "scraped";
    servers.push({
      job: job.job,
      sample,
      target,
      labels,
      isDiscovered: job.isDiscovered,
      rates: rates && { ...rates, isWhole },
    });
  }
  const unseen = [
    !prometheus &&
      rules !== section &&
      rules.leftOut.length === 0 &&
      "the list of loaded rules, which this API doesn't give",
    ...jobs.map(({ job, pool }) => prometheus && !pool && `the scrape config of ${job}, which Prometheus doesn't show`),
    (parseDuration(prometheus?.lookback ?? "") || LOOKBACK) !== LOOKBACK &&
      `--query.lookback-delta=${prometheus!.lookback}, as rules are tested with ${formatDuration(LOOKBACK)}`,
  ].filter((one) => typeof one === "string");
  const leftOut = [...rules.leftOut, ...(rules === section ? [] : section.leftOut), ...unseen];
  return { rules: { ...rules, leftOut }, servers, files };
}

function sampleOf(
  { job }: RunningJob,
  { text, sample, isRelabelledAgain }: StoredSample,
  given: GivenSample | undefined,
  problems: MonitoringFinding[],
): GivenSample | undefined {
  if (given) {
    const own = [...given.sample.values()].filter(({ name, series }) => !isPlatformSeries(name) && series.length > 0);
    if (isRelabelledAgain || own.length === 0 || own.some(({ name }) => namesIn(sample).has(name))) return given;
    throw new InputError({
      file: given.source.file,
      message: `the job "${job}" has none of this sample's metrics, such as ${own[0]!.name}`,
      next: "Name the sample's own job with --job, or leave out --sample.",
    });
  }
  if (!isRelabelledAgain) return { source: { file: "the stored series", text }, sample };
  problems.push({
    message: `metric relabelling has rewritten the series of "${job}", so they don't show what the server exports`,
    next: "`mcp-firedrill calibrate` saves a real scrape.",
  });
  return undefined;
}

/** A target that has its own `up`, and shows no sign of a relay, is the server itself. */
async function pipelineOf(
  { job, hasUp, pool, addresses, groups }: RunningJob,
  { sample }: StoredSample,
  ask: Ask,
): Promise<UserAnswer> {
  const relays =
    pool?.at("honor_labels").value === "true" ||
    pool?.at("metrics_path").value === "/federate" ||
    [...sample.values()].some(({ series }) => series.some(({ labels }) => "job" in labels));
  const guess = guessPipeline([job, ...addresses.values(), ...groups[0]!.instances], [...sample.keys()]);
  if (hasUp && !relays && guess === "scraped") return { value: guess, isGuess: false };
  return askPipeline(job, "collector", ask);
}

function knownTarget(
  running: RunningJob,
  file: string,
  isOwn: boolean,
  version: number,
  isGuess: boolean,
): TargetSection {
  const { job, target } = isOwn ? inOwnFile(running) : { job: running.job, target: running.own };
  return {
    job: running.job,
    shared: [entry("file", file, false, "  "), entry("version", version, false, "  ")],
    own: [...guessMark(isGuess, "  "), entry("job", job, false, "  ")],
    lines:
      Object.keys(target).length > 0
        ? ["", comment("The labels of the server's targets."), entry("target", target)]
        : [],
    leftOut: [],
  };
}

/** Thanos, Mimir and VictoriaMetrics show the series, and not the config that made them. */
function partlyKnownTarget({ job, groups, interval }: RunningJob, evaluation: number): TargetSection {
  const intervals = { scrape: formatDuration(interval ?? MINUTE), evaluation: formatDuration(evaluation) };
  const others = groups.length > 1 && `the job has ${groups.length} sets of labels, and this is the commonest`;
  return {
    job,
    shared: [],
    own: [
      comment(
        "Check: this API doesn't show the version, the external labels or the relabelling. Name your prometheus.yml",
        "  ",
      ),
      comment(
        "under `file`. Or give `version`, and under `target` any label that alerts gain. Then remove the mark.",
        "  ",
      ),
      ...guessMark(true, "  "),
    ],
    lines: [
      "",
      entry("intervals", intervals, interval === undefined && "no history showed how often it is scraped"),
      entry("target", groups[0]!.labels, others),
    ],
    leftOut: [],
  };
}
