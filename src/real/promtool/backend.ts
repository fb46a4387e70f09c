// The promtool backend: the real program evaluates every expression, and decides every alert's state and text.

import { groupBy } from "../../base/memo.js";
import type { Series } from "../../prometheus/promql/series.js";
import { Store } from "../../prometheus/promql/store.js";
import { type RuleSetResult, toAlertIntervals } from "../../prometheus/rules/evaluate.js";
import { firstRuleFailures, type RuleOutput } from "../../prometheus/rules/failures.js";
import { delayed, type Sample } from "../../prometheus/rules/output-series.js";
import { delayFor, planRules, type RuleOptions, type RuleTask } from "../../prometheus/rules/plan.js";
import { RecordingState } from "../../prometheus/rules/recording-state.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import { alertJob, type PrintedAlert, type Queried, queriedBy, readAlerts } from "./alerts.js";
import { type PromtoolOutput, requireVersion, runJobs } from "./process.js";
import { queryJob, refuseIfUnfaithful, refuseRule, subquerySteps } from "./queries.js";

type Result = RuleOutput & { alerts: PrintedAlert[] };
type Answered = { task: RuleTask; answers: PromtoolOutput["answers"] };

/** As `evaluateRules`, but an alerting rule is not followed past its first failure, where promtool stops. */
export async function evaluateWithPromtool(
  ruleSet: RuleSet,
  series: readonly Series[],
  options: RuleOptions,
  program = "promtool",
): Promise<Pick<RuleSetResult, "alerts" | "failures">> {
  let waiting = planRules(ruleSet, options).flat();
  waiting.forEach(refuseIfUnfaithful);
  await requireVersion(program, ruleSet.major);
  const scraped = new Store(series);
  const results = new Map<Rule, Result>();
  while (waiting.length > 0) {
    const ready = waiting.filter(({ rule, inputs }) =>
      [...inputs.keys()].every((producer) => producer === rule || results.has(producer)),
    );
    waiting = waiting.filter((task) => !ready.includes(task));
    const answered = await ask(program, ready, (bundle) => storeFor(bundle, results, scraped), options);
    const recorded = answered.filter(({ task }) => task.rule.kind === "record").map(record);
    const alerted = await runAlerts(
      program,
      answered.filter(({ task }) => task.rule.kind === "alert"),
      options,
      (task) => queriedBy(task, ruleSet, scraped),
    );
    for (const result of [...recorded, ...alerted]) results.set(result.rule, result);
  }
  const inOrder = ruleSet.rules.flatMap((rule) => results.get(rule) ?? []);
  const alerts = inOrder.flatMap(({ rule, alerts }) => alerts.map((alert) => ({ rule, alert })));
  return {
    alerts: toAlertIntervals(alerts, options, (_, alert) => alert.annotations!),
    failures: firstRuleFailures(inOrder, options, scraped),
  };
}

const delayedInputs = ({ inputs }: RuleTask): Rule[] =>
  [...inputs.keys()].filter((producer) => inputs.get(producer) === "delayed");

function storeFor(bundle: RuleTask[], results: Map<Rule, Result>, scraped: Store): Store {
  const inputs = new Map(bundle.flatMap((task) => [...task.inputs]));
  const delay = delayFor(bundle[0]!.grid.step);
  return new Store(
    [...inputs].flatMap(([producer, timing]) => {
      const series = results.get(producer)?.series ?? [];
      return timing === "delayed" ? delayed(series, delay) : series;
    }),
    scraped,
  );
}

/** Rules share a test where they see the same samples. Those with subqueries need a finer grid of input, so they go apart. */
async function ask(
  program: string,
  tasks: RuleTask[],
  storeOf: (bundle: RuleTask[]) => Store,
  options: RuleOptions,
): Promise<Answered[]> {
  const late = new Set(tasks.flatMap(delayedInputs));
  const keyOf = (task: RuleTask): string => {
    const contested = [...task.inputs].filter(([producer]) => late.has(producer));
    const sees = contested.every(([, timing]) => timing === "delayed") ? contested.length > 0 : task.rule.index;
    return `${sees} ${subquerySteps(task.rule, options.interval).length > 0}`;
  };
  const bundles = [...groupBy(tasks, keyOf).values()];
  const printouts = await runJobs(
    program,
    bundles.map((bundle) => queryJob(bundle, storeOf(bundle), options.interval, options.end)),
  );
  return bundles.flatMap((bundle, i) =>
    bundle.map((task) => {
      const answers = printouts[i]!.answers.splice(0, task.grid.count);
      for (const answer of answers) {
        if (typeof answer !== "string") {
          if (answer.length > 0 && task.inputs.has(task.rule)) refuseRule(task.rule, "it reads its own output");
          continue;
        }
        if (answer.includes("too many samples"))
          refuseRule(task.rule, "it holds more than promtool's 10,000 samples at once");
        if (answer.includes("parse error")) refuseRule(task.rule, answer);
      }
      return { task, answers };
    }),
  );
}

function record({ task, answers }: Answered): Result {
  const state = new RecordingState(task);
  const present = Uint8Array.of(1);
  let failure: Result["failure"];
  for (const [i, answer] of answers.entries()) {
    const at = task.grid.start + i * task.grid.step;
    const message =
      typeof answer === "string"
        ? answer
        : state.step(
            at,
            answer.map(({ labels, value }) => ({ labels, values: Float64Array.of(value), present })),
            0,
          );
    if (message !== undefined) failure ??= { at, message };
  }
  return { rule: task.rule, series: state.series(), alerts: [], failure };
}

async function runAlerts(
  program: string,
  answered: Answered[],
  options: RuleOptions,
  queriedOf: (task: RuleTask) => Queried,
): Promise<Result[]> {
  const runs = answered.map(({ task, answers }) => {
    const failed = answers.findIndex((answer) => typeof answer === "string");
    const failure =
      failed < 0 ? undefined : { at: task.grid.start + failed * task.grid.step, message: String(answers[failed]) };
    return { task, failure, samples: (failed < 0 ? answers : answers.slice(0, failed)) as Sample[][] };
  });
  const busy = runs.filter(({ samples }) => samples.some(({ length }) => length > 0));
  const queried = busy.map(({ task }) => queriedOf(task));
  const printouts = await runJobs(
    program,
    busy.map(({ task, samples }, i) => alertJob(task, samples, options, queried[i]!)),
  );
  const results: Result[] = [];
  for (const run of runs) {
    const { task, failure, samples } = run;
    const printout = printouts[busy.indexOf(run)] ?? { answers: [], firing: [] };
    const lead = queried[busy.indexOf(run)]?.lead ?? 0;
    const stopped = printout.ruleFailure;
    // It answers nothing after a failure, so it is asked again about the time before.
    const again = stopped && {
      task,
      answers: [...samples.slice(0, (stopped.at - lead) / task.grid.step), stopped.message],
    };
    results.push(
      ...(again
        ? await runAlerts(program, [again], options, queriedOf)
        : [{ rule: task.rule, failure, ...readAlerts(task, printout, lead) }]),
    );
  }
  return results;
}
