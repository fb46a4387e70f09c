// The `prometheus`, `pipeline`, `intervals` and `target` of a new firedrill.yaml.

import { attemptInto } from "../../base/attempt.js";
import { parseDuration } from "../../base/duration.js";
import { InputError, type Problem } from "../../base/problem.js";
import { didYouMean } from "../../base/suggest.js";
import { listed } from "../../base/words.js";
import { loadChain } from "../../check/run/chain.js";
import type { Metrics } from "../../model/metrics/metrics.js";
import { jobName } from "../../prometheus/config/file.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import { INTERVAL_RANGE, isInterval } from "../../setup/config/keys.js";
import { parseConfig } from "../../setup/config/load.js";
import { readPrometheus } from "../../setup/config/prometheus.js";
import { type Ask, confirm, type UserAnswer } from "./ask.js";
import { comment, entry, guessMark, inline } from "./draft.js";
import { isPlatformSeries } from "./platform-section.js";
import { commonest, TARGET_LABELS } from "./rule-labels.js";

interface TargetClues {
  /** Prometheus configs, the likeliest first. */
  files: string[];
  selectors: Selector[];
  /** The names of the sample's families. */
  sampled: string[];
  /** The job that the command names, or else the one that the sample seems to be from. */
  job?: string | undefined;
  isNamed: boolean;
}

export interface TargetSection {
  job: string;
  /** The prometheus.yml, if it has the job. */
  file?: string | undefined;
  /** The lines under `prometheus` that hold for any server, and those that are this one's. */
  shared: string[];
  own: string[];
  /** Its other keys. */
  lines: string[];
  /** The configs that don't load, if none does. */
  leftOut: string[];
}

/** The server's job, as a prometheus.yml that loads has it. */
interface Scraper {
  file: string;
  job: UserAnswer;
  /** The target's labels, and its addresses if they are static. */
  labels: string[];
  instances: readonly string[];
}

export async function targetSection(clues: TargetClues, ask: Ask, problems: Problem[]): Promise<TargetSection> {
  const ours = clues.selectors.filter(({ name }) => !isPlatformSeries(name ?? ""));
  const counted = ours.filter(({ name }) => name !== "up");
  const jobInRules = commonest(counted, "job") ?? commonest(ours.filter(mentionsMcp), "job");
  const { scraper, jobless, broken } = await findScraper(clues, jobInRules, ask, problems);
  const stack = scraper || jobless ? [] : await intervalsKey(ask);
  const job =
    scraper?.job ??
    (clues.isNamed ? { value: clues.job!, isGuess: false } : undefined) ??
    (await ask({
      text: "What is the `job` label of the server's series?",
      guess: clues.job ?? jobInRules ?? commonest(ours, "job") ?? "mcp-server",
    }));
  const likely = guessPipeline([job.value, ...(scraper?.instances ?? [])], clues.sampled);
  const pipeline = await askPipeline(job.value, likely, ask);
  const isGuess = job.isGuess || pipeline.isGuess;
  const jobLines = [
    ...guessMark(isGuess, "  "),
    entry("job", job.value, job.isGuess && "compare it with Prometheus's targets page", "  "),
  ];
  // Static targets have the labels that the file gives them. But what a collector relays has the server's own too.
  const isRelayed = scraper !== undefined && pipeline.value !== "scraped";
  const isStatic = scraper !== undefined && scraper.instances.length > 0;
  const known = (scraper?.labels ?? ["job"]).filter(
    (label) => !isRelayed || label !== "job" || jobInRules === job.value,
  );
  const extra = await labelsInRules(isRelayed ? counted : isStatic ? [] : ours, known, ask);
  const heading = comment("The labels that Prometheus gives every series of the server, and `up`.");
  const target = !scraper
    ? [...stack, "", heading, "target:", ...guessMark(extra.isGuess && !isGuess, "  "), ...jobLines, ...extra.lines]
    : extra.lines.length > 0
      ? ["", heading, "target:", ...guessMark(extra.isGuess, "  "), ...extra.lines]
      : [];
  const file = scraper?.file ?? jobless;
  return {
    job: job.value,
    file: scraper?.file,
    shared: file === undefined ? [] : [entry("file", file, false, "  ")],
    own: scraper ? jobLines : [],
    lines: [...target, "", ...pipelineLines(pipeline)],
    leftOut: scraper ? [] : broken,
  };
}

export function askPipeline(job: string, guess: string, ask: Ask): Promise<UserAnswer> {
  return ask({
    text: `How do its metrics get to Prometheus? scraped: the job ${job} scrapes the server itself. collector: it scrapes a collector.`,
    guess,
    choices: ["scraped", "collector", "pushed"],
  });
}

export function pipelineLines({ value, isGuess }: UserAnswer): string[] {
  return [
    comment("scraped, collector or pushed. Behind a collector, or when pushed, the server has no `up` of its own."),
    entry("pipeline", value, isGuess && "what the job's target really is"),
  ];
}

const mentionsMcp = ({ matchers }: Selector): boolean => matchers.some(({ value }) => /mcp/i.test(value));

const COLLECTOR = /otel|opentelemetry|collector|alloy|telegraf|statsd|:8889$/i;
const PUSH_GATEWAY = /push.?gateway|:9091$/i;

/** A Pushgateway is scraped in the server's place, as a collector is. */
export function guessPipeline(names: string[], sampled: string[]): string {
  const isRelayed =
    names.some((name) => COLLECTOR.test(name) || PUSH_GATEWAY.test(name)) ||
    sampled.some((name) => /^(otelcol_|push_time_seconds$)/.test(name));
  return isRelayed ? "collector" : "scraped";
}

async function findScraper(
  { files, job: wanted, isNamed }: TargetClues,
  jobInRules: string | undefined,
  ask: Ask,
  problems: Problem[],
): Promise<{ scraper?: Scraper; jobless?: string | undefined; broken: string[] }> {
  const attempt = attemptInto(problems);
  const broken: string[] = [];
  const otherJobs: string[] = [];
  let jobless: string | undefined;
  for (const file of files) {
    const names = attempt(() => readPrometheus(file).jobs.map(jobName))?.filter(Boolean);
    if (names?.length === 0 && attempt(() => loadsWith({ file }))) {
      jobless ??= file;
      continue;
    }
    if (names?.[0] && wanted !== undefined && !names.includes(wanted)) {
      otherJobs.push(...names);
      continue;
    }
    const job =
      names?.[0] &&
      (isNamed
        ? { value: wanted!, isGuess: false }
        : await ask({
            text: `Which job in ${file} brings the MCP server's metrics?`,
            guess: wanted ?? likeliestJob(names, jobInRules),
            choices: names,
          }));
    const metrics = job && attempt(() => loadsWith({ file, job: job.value }));
    if (job && metrics)
      return { scraper: { file, job, labels: Object.keys(metrics.target), instances: metrics.instances }, broken };
    broken.push(file);
  }
  if (otherJobs.length > 0 && broken.length === 0)
    throw new InputError({ message: `${listed(files)} has no job "${wanted}"`, next: didYouMean(wanted!, otherJobs) });
  return { jobless, broken };
}

function likeliestJob(names: string[], jobInRules: string | undefined): string {
  const servers = names.filter(
    (name) => !/prometheus|alertmanager|grafana|node|cadvisor|kube-state|blackbox|probe/i.test(name),
  );
  return (
    names.find((name) => name === jobInRules) ??
    [...servers, ...names].find((name) => /mcp/i.test(name)) ??
    servers.find((name) => COLLECTOR.test(name)) ??
    servers[0] ??
    names.find((name) => name !== "prometheus") ??
    names[0]!
  );
}

/** Throws what `run` would, given this `prometheus` and no rules. */
function loadsWith(prometheus: { file: string; job?: string }): Metrics {
  const config = parseConfig({ file: "firedrill.yaml", text: entry("prometheus", prometheus) });
  loadChain({ ...config, rules: [], alertmanager: undefined });
  return config.metrics;
}

async function intervalsKey(ask: Ask): Promise<string[]> {
  const check = (answer: string): string | undefined =>
    isInterval(parseDuration(answer) ?? 0) ? undefined : `It ${INTERVAL_RANGE}, such as 30s.`;
  const { value, isGuess } = await ask({
    text: "How often does Prometheus scrape the MCP server?",
    guess: "1m",
    check,
  });
  return [entry("intervals", { scrape: value, evaluation: value }, isGuess && "Prometheus's defaults")];
}

/** The target's labels that only the rules mention. */
async function labelsInRules(
  selectors: Selector[],
  known: string[],
  ask: Ask,
): Promise<{ lines: string[]; isGuess: boolean }> {
  const labels = TARGET_LABELS.filter((label) => label !== "instance" && !known.includes(label))
    .map((label) => [label, commonest(selectors, label)] as const)
    .filter(([, value]) => value !== undefined);
  if (labels.length === 0) return { lines: [], isGuess: false };
  const text = `The rules select ${inline(Object.fromEntries(labels))}. Does Prometheus's targets page show that for the server?`;
  const { isYes, isGuess } = await confirm(ask, { text, guess: true, needsTyping: true });
  const lines = labels.map(([label, value]) => entry(label, value, isGuess && "only the rules mention it", "  "));
  return { lines: isYes ? lines : [], isGuess };
}
