// The main job: scenario → recording → series → timeline → result.

import { formatDuration } from "../../base/duration.js";
import { InputError } from "../../base/problem.js";
import { writeText } from "../../base/write.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import { type RecordSetup, recordAll } from "../../record/record-all.js";
import { describeProblems } from "../../report/findings.js";
import type { Config } from "../../setup/config/config.js";
import { loadConfig } from "../../setup/config/load.js";
import { shippedScenarioNames } from "../../setup/scenario/library.js";
import { planRuns, type Run } from "../../setup/scenario/runs.js";
import { type Selection, selectionOf } from "../../setup/scenario/selection.js";
import { compare, standingOf } from "../judge/baseline.js";
import type { Report, RuleResult, ScenarioResult } from "../judge/result.js";
import { listed, worstStatus } from "../judge/ruling.js";
import { monitoringProblems } from "../rules/problems.js";
import { baselineSource, parseBaseline, updatedBaseline } from "./baseline-file.js";
import { charted } from "./charted.js";
import { Examiner, type RunExamined } from "./examiner.js";
import { explained, withSource } from "./explained.js";
import { loadMonitoring, type Monitoring } from "./monitoring.js";
import { refuseUnknownNames } from "./names.js";
import { remedies } from "./remedy.js";
import { replayOf } from "./replay.js";
import { subjectOf } from "./subject.js";

/** The options of the `run` command. */
export interface RunOptions {
  /** Names, files or folders. None means the shipped library. */
  scenarios?: string[];
  config?: string;
  rules?: string[];
  alertmanager?: string;
  backend?: "virtual" | "promtool" | "live";
  prometheus?: PrometheusMajor;
  seed?: number;
  baseline?: string;
  updateBaseline?: boolean;
  /** Gives each result its `chart`. */
  charts?: boolean;
  onProgress?(done: number, total: number): void;
  /** Told how long the live backend will take. */
  onNotice?(text: string): void;
}

/** What a test runner takes into its own hands. */
interface Steering {
  /** In place of `scenarios`. */
  plan?(config: Config, seed: number): Run[];
  record?: RecordSetup;
  /** Gets each result as soon as it is known. */
  onResult?(run: Run, result: ScenarioResult): void;
}

const DEFAULT_SEED = 1;

interface Selected extends Pick<Selection, "skipped"> {
  runs: Run[];
}

export function selectRuns(options: RunOptions, config: Config, { plan }: Steering = {}): Selected {
  const { scenarios: named = [], seed = DEFAULT_SEED } = options;
  const { scenarios, skipped } = plan ? { scenarios: [], skipped: new Map() } : selectionOf(named, config);
  const runs = plan?.(config, seed) ?? planRuns(scenarios, config, seed);
  if (runs.length > 0) return { runs, skipped };
  throw new InputError({ message: "no scenario was selected", next: "See `mcp-firedrill list`." });
}

/** Throws an InputError for bad input, before anything is recorded. */
export async function run(options: RunOptions = {}, steering: Steering = {}): Promise<Report> {
  const { seed = DEFAULT_SEED, updateBaseline = false } = options;
  const live =
    options.backend === "live" ? await (await import("../../real/live/backend.js")).LiveBackend.open() : undefined;
  const config = loadConfig({ ...options, major: options.prometheus, defaultMajor: live?.engine.major });
  const { runs, skipped } = selectRuns(options, config, steering);
  const plans = runs.map(({ plan }) => plan);
  const monitoring = loadMonitoring((await live?.widen(config, runs[0]!)) ?? config, plans);
  refuseUnknownNames(monitoring, plans);
  const named = options.baseline ?? config.baseline;
  const baselineFile = named ?? (updateBaseline ? "firedrill.baseline.yaml" : undefined);
  let stored = baselineFile === undefined ? undefined : baselineSource(baselineFile, updateBaseline);
  let baseline = stored && parseBaseline(stored);

  const backend =
    options.backend === "promtool" ? (await import("../../real/promtool/backend.js")).evaluateWithPromtool : undefined;
  const examiner = new Examiner(monitoring, backend);
  const findRemedy = config.usesReferenceRules ? undefined : remedies(config);
  const results: ScenarioResult[] = [];
  const all = live?.examineAll(runs, config, examiner, options) ?? examineAll(runs, examiner, options, steering);
  const today = new Date().toISOString().slice(0, 10);
  const settle = (result: ScenarioResult, { plan }: Run): void => {
    result.baseline = baseline && compare(result, baseline, today, config.intervals.evaluation);
    result.replay = standingOf(result) === "pass" ? undefined : replayOf(plan, options, seed);
  };
  for await (const { run: one, subject, examined } of all) {
    const result = await explained(subject, examined, findRemedy);
    if (options.charts) result.chart = charted(subject.chart(), examined, result);
    results[runs.indexOf(one)] = result;
    settle(result, one);
    steering.onResult?.(one, result);
  }

  const notes = notesOn(monitoring, results, options, live?.engine.describe(config.major));
  if (skipped.size > 0) {
    const groups = [...skipped].map(([group, count]) => (count > 1 ? `${group} (${count})` : group));
    const how = config.skip
      ? "`skip` says so"
      : "they suit only the reference monitoring. With `skip: []` in firedrill.yaml, all run";
    notes.push(`Left out: ${listed(groups, Infinity)}; ${how}.`);
  }
  if (stored && updateBaseline) {
    stored = updatedBaseline(stored, results);
    baseline = parseBaseline(stored);
    for (const [i, result] of results.entries()) settle(result, runs[i]!);
    writeText(stored.file, stored.text);
    notes.push(
      `Wrote ${stored.file}.${named ? "" : " Name it under `baseline` in firedrill.yaml, or with --baseline."}`,
    );
  }
  const findings = describeProblems(monitoringProblems(config, monitoring), config).map((finding) =>
    withSource(finding, monitoring.ruleSet.sources),
  );
  return {
    status: worstStatus(results.map(standingOf)),
    findings,
    notes,
    scenarios: results,
    rules: ruleStates(examiner),
  };
}

async function* examineAll(
  runs: Run[],
  examiner: Examiner,
  { onProgress }: RunOptions,
  { record }: Steering,
): AsyncGenerator<RunExamined> {
  let done = 0;
  onProgress?.(done, runs.length);
  for await (const { run, recording, twin, neighbour } of recordAll(runs, record)) {
    const subject = subjectOf(run.plan, recording, twin, neighbour);
    yield { run, subject, examined: await examiner.examine(subject) };
    onProgress?.(++done, runs.length);
  }
}

function ruleStates({ monitoring, noisy, exercised }: Examiner): RuleResult[] {
  const { ruleSet, scope } = monitoring;
  return ruleSet.rules
    .filter(({ kind }) => kind === "alert")
    .map(({ name, index, node }) => {
      const { file, line } = node.placeOf(["alert"]);
      const fired = noisy.has(index) ? "noisy" : exercised.has(index) ? "exercised" : "idle";
      const isOurs = scope.inputs[index]!.some(({ kind }) => kind !== "foreign");
      return { alert: name, state: isOurs ? fired : "out_of_scope", file, line };
    });
}

function notesOn(
  { config, routing }: Monitoring,
  results: ScenarioResult[],
  { backend }: RunOptions,
  stack?: string,
): string[] {
  const intervals = Object.entries(config.intervals).map(([name, ms]) => `${name} ${formatDuration(ms)}`);
  const evaluator = stack ?? (backend === "promtool" && "promtool");
  const engine = evaluator ? `by ${evaluator}` : `as in Prometheus ${config.major}`;
  const notes = [`Intervals: ${intervals.join(", ")}. Rules are evaluated ${engine}.`];
  if (stack)
    notes.push("Each scenario was played once, at this time of the week. The virtual backend tries the worst timing.");
  else if (config.exporters.length > 0)
    notes.push(
      `The rules that read the exporters (${listed(config.exporters.map(({ name }) => name))}) are tested only by --backend live.`,
    );
  if (config.usesReferenceRules)
    notes.push("These are the reference rules. To test your own, run `mcp-firedrill init`.");
  else if (!config.metrics.sample)
    notes.push("The metrics are assumed: firedrill.yaml names no `sample` of a real scrape.");
  if (!routing) notes.push("Routes and owners were not tested: there is no Alertmanager config.");
  const shipped = shippedScenarioNames();
  const unused = Object.keys(config.alerts).filter((name) => {
    const result = results.find((one) => one.name === name);
    return result ? !result.expectations.some(({ told }) => told) : !shipped.includes(name);
  });
  if (unused.length > 0) notes.push(`\`alerts\` pins ${listed(unused)}, but no such scenario ran that tells anyone.`);
  const untested = results.flatMap(({ name, expectations }) =>
    expectations.filter(({ status }) => status === "untested").map(({ message }) => ({ name, message })),
  );
  for (const why of new Set(untested.map(({ message }) => message))) {
    const names = untested.filter(({ message }) => message === why).map(({ name }) => name);
    notes.push(`Part of ${listed(names, 3)} was not tested: ${why}.`);
  }
  return notes;
}
