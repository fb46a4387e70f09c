// The `prometheus`, `intervals` and `target` of a new firedrill.yaml.

import { attemptInto } from "../../base/attempt.js";
import { parseDuration } from "../../base/duration.js";
import type { Problem } from "../../base/problem.js";
import { isPlatformMetric } from "../../check/rules/platform.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import { INTERVAL_RANGE, isInterval } from "../../setup/config/keys.js";
import { parseConfig } from "../../setup/config/load.js";
import { jobName, obviousJob, readPrometheus } from "../../setup/config/prometheus.js";
import type { Ask } from "./ask.js";
import { comment, entry } from "./draft.js";

/** What service discovery commonly adds to a target. No scrape can show these. */
export const TARGET_LABELS = [
  "job",
  "instance",
  "namespace",
  "service",
  "pod",
  "container",
  "app",
  "cluster",
  "env",
  "environment",
];

export async function targetSection(
  files: string[],
  selectors: Selector[],
  ask: Ask,
  problems: Problem[],
): Promise<string[]> {
  const ours = selectors.filter(({ name }) => !isPlatformMetric(name ?? ""));
  const jobInRules =
    commonest(
      ours.filter(({ name }) => name !== "up"),
      "job",
    ) ?? commonest(ours.filter(mentionsMcp), "job");
  for (const file of files) {
    const jobs = attemptInto(problems)(() => readPrometheus(file).jobs.map((job) => ({ job, name: jobName(job) })));
    if (!jobs?.length) continue;
    const names = jobs.map(({ name }) => name);
    const obvious = obviousJob(jobs.map(({ job }) => job));
    const guess =
      names.find((name) => name === jobInRules) ??
      names.find((name) => /mcp/i.test(name)) ??
      names.find((name) => name !== "prometheus") ??
      names[0]!;
    const job = obvious
      ? { value: jobName(obvious), isGuess: false }
      : await ask({ text: `Which job in ${file} scrapes the MCP server?`, guess, choices: names });
    const line = entry("prometheus", { file, job: job.value }, job.isGuess && "the job that scrapes the MCP server");
    const config = attemptInto(problems)(() => parseConfig({ file: "firedrill.yaml", text: line }, { rules: [file] }));
    if (!config) continue;
    const heading = comment(
      "Read for intervals, target labels and metric relabelling. For Prometheus 2, add `version: 2`.",
    );
    return [heading, line, ...suggestion(ours, Object.keys(config.metrics.target), "target: ")];
  }
  const check = (answer: string): string | undefined =>
    isInterval(parseDuration(answer) ?? 0) ? undefined : `It ${INTERVAL_RANGE}, such as 30s.`;
  const interval = await ask({ text: "How often does Prometheus scrape the MCP server?", guess: "1m", check });
  const job = await ask({ text: "What is the `job` label of its series?", guess: jobInRules ?? "mcp-server" });
  return [
    entry(
      "intervals",
      { scrape: interval.value, evaluation: interval.value },
      interval.isGuess && "Prometheus's defaults",
    ),
    "",
    comment("The labels that Prometheus gives every series of the server, and `up`."),
    "target:",
    entry("job", job.value, job.isGuess && "compare it with Prometheus's targets page", "  "),
    ...suggestion(ours, ["job"], "  "),
  ];
}

const mentionsMcp = ({ matchers }: Selector): boolean => matchers.some(({ value }) => /mcp/i.test(value));

/** Left as a comment: that a rule selects a label doesn't show that the target has it. */
function suggestion(selectors: Selector[], known: string[], place: "target: " | "  "): string[] {
  const missing = TARGET_LABELS.filter((label) => label !== "instance" && !known.includes(label)).flatMap((label) => {
    const value = commonest(selectors, label);
    return value === undefined ? [] : entry(label, value);
  });
  if (missing.length === 0) return [];
  const advice = "The rules select the following. Uncomment what Prometheus's targets page shows.";
  if (place === "  ") return [advice, ...missing].map((line) => comment(line, place));
  return [comment(advice), comment(`target: { ${missing.join(", ")} }`)];
}

/** The value that most selectors ask of a label. */
function commonest(selectors: Selector[], label: string): string | undefined {
  const values = selectors
    .flatMap(({ matchers }) => matchers.filter(({ name, op }) => name === label && !op.startsWith("!")))
    .flatMap((matcher) =>
      [matcher.value, matcher.value.replaceAll(".*", "").split("|")[0]!]
        .filter((value) => /^[\w./-]+$/.test(value) && matcher.test(value))
        .slice(0, 1),
    );
  return mostFrequent(values);
}

export function mostFrequent(values: string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}
