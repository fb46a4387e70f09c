// The `prometheus`, `pipeline`, `intervals` and `target` of a new firedrill.yaml.

import { attemptInto } from "../../base/attempt.js";
import { parseDuration } from "../../base/duration.js";
import type { Problem } from "../../base/problem.js";
import { loadChain } from "../../check/run/chain.js";
import type { Metrics } from "../../model/metrics/metrics.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import { INTERVAL_RANGE, isInterval } from "../../setup/config/keys.js";
import { parseConfig } from "../../setup/config/load.js";
import { jobName, readPrometheus } from "../../setup/config/prometheus.js";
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
}

/** The server's job, as a prometheus.yml that loads has it. */
interface Scraper {
  file: string;
  job: UserAnswer;
  /** The target's labels, and its addresses if they are static. */
  labels: string[];
  instances: readonly string[];
}

/** `leftOut` are the configs that don't load, if none does. */
export async function targetSection(
  clues: TargetClues,
  ask: Ask,
  problems: Problem[],
): Promise<{ lines: string[]; job: string; leftOut: string[] }> {
  const ours = clues.selectors.filter(({ name }) => !isPlatformSeries(name ?? ""));
  const counted = ours.filter(({ name }) => name !== "up");
  const jobInRules = commonest(counted, "job") ?? commonest(ours.filter(mentionsMcp), "job");
  const { scraper, jobless, broken } = await findScraper(clues.files, jobInRules, ask, problems);
  const stack = scraper ? [] : jobless ? [entry("prometheus", jobless)] : await intervalsKey(ask);
  const job =
    scraper?.job ??
    (await ask({
      text: "What is the `job` label of the server's series?",
      guess: jobInRules ?? commonest(ours, "job") ?? "mcp-server",
    }));
  const pipeline = await ask({
    text: `How do its metrics get to Prometheus? scraped: the job ${job.value} scrapes the server itself. collector: it scrapes a collector.`,
    guess: guessPipeline([job.value, ...(scraper?.instances ?? [])], clues.sampled),
    choices: ["scraped", "collector", "pushed"],
  });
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
  const target = scraper
    ? [
        comment("Read for intervals, targets, relabelling and what it loads. For Prometheus 2, add `version: 2`."),
        "prometheus:",
        entry("file", scraper.file, false, "  "),
        ...jobLines,
        ...(extra.lines.length > 0 ? ["", heading, "target:", ...guessMark(extra.isGuess, "  "), ...extra.lines] : []),
      ]
    : [...stack, "", heading, "target:", ...guessMark(extra.isGuess && !isGuess, "  "), ...jobLines, ...extra.lines];
  const lines = [
    ...target,
    "",
    comment("scraped, collector or pushed. Behind a collector, or when pushed, the server has no `up` of its own."),
    entry("pipeline", pipeline.value, pipeline.isGuess && "what the job's target really is"),
  ];
  return { lines, job: job.value, leftOut: scraper ? [] : broken };
}

const mentionsMcp = ({ matchers }: Selector): boolean => matchers.some(({ value }) => /mcp/i.test(value));

const COLLECTOR = /otel|opentelemetry|collector|alloy|telegraf|statsd|:8889$/i;
const PUSH_GATEWAY = /push.?gateway|:9091$/i;

/** A Pushgateway is scraped in the server's place, as a collector is. */
function guessPipeline(names: string[], sampled: string[]): string {
  const isRelayed =
    names.some((name) => COLLECTOR.test(name) || PUSH_GATEWAY.test(name)) ||
    sampled.some((name) => /^(otelcol_|push_time_seconds$)/.test(name));
  return isRelayed ? "collector" : "scraped";
}

async function findScraper(
  files: string[],
  jobInRules: string | undefined,
  ask: Ask,
  problems: Problem[],
): Promise<{ scraper?: Scraper; jobless?: string | undefined; broken: string[] }> {
  const attempt = attemptInto(problems);
  const broken: string[] = [];
  let jobless: string | undefined;
  for (const file of files) {
    const names = attempt(() => readPrometheus(file).jobs.map(jobName))?.filter(Boolean);
    if (names?.length === 0 && attempt(() => loadsWith({ file }))) {
      jobless ??= file;
      continue;
    }
    const job =
      names?.[0] &&
      (await ask({
        text: `Which job in ${file} brings the MCP server's metrics?`,
        guess: likeliestJob(names, jobInRules),
        choices: names,
      }));
    const metrics = job && attempt(() => loadsWith({ file, job: job.value }));
    if (job && metrics)
      return { scraper: { file, job, labels: Object.keys(metrics.target), instances: metrics.instances }, broken };
    broken.push(file);
  }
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
