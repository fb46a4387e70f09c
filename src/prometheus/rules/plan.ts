// When each rule has to be evaluated, and what it sees of the others. Both backends follow this plan.
import { formatDuration, SECOND } from "../../base/duration.js";
import { LIMITS } from "../../base/limits.js";
import { groupBy, memo } from "../../base/memo.js";
import { refuse } from "../files/fields.js";
import type { Yaml } from "../files/yaml.js";
import { descendants, type Expr, isRange, type Selector } from "../promql/ast.js";
import type { Grid } from "../promql/column.js";
import { LOOKBACK, mayRead } from "../promql/reads.js";
import type { Labels, Series } from "../promql/series.js";
import { evaluationStages, ruleReads } from "./dependencies.js";
import type { Rule, RuleGroup, RuleSet } from "./rule-set.js";

export interface Schedule {
  /** For groups that set none, and for subqueries without a step. */
  interval: number;
  /** Prometheus's global `rule_query_offset`. */
  queryOffset?: number;
  /** Evaluate these, and what they read. */
  only?: readonly Rule[];
  /** How far before the start something other than a rule, such as a panel, reads the series of this name. */
  alsoRead?(name: string): number;
  /** A recording rule with a long past doesn't evaluate that, but goes on from what it wrote in `resumesFrom`. */
  resumes?: boolean;
}

export interface RuleOptions extends Schedule {
  start: number;
  end: number;
  /** Evaluations fall at `phase` plus a multiple of the interval. It defaults to `start`. */
  phase?: number;
  /** The same for single groups, where a running Prometheus has told it. */
  groupPhases?: ReadonlyMap<RuleGroup, number>;
  externalLabels?: Labels;
  externalUrl?: string;
  /** As in a unit test: nothing runs before `start`, and then these groups run in this order at every `interval`. */
  lockstep?: readonly RuleGroup[];
  /** Evaluate only these, each just as it would be among the rest. They include all that they read. */
  part?: ReadonlySet<Rule> | undefined;
  /** What some recording rules of `part` are known to write. They are not evaluated, so they need nothing that they read. */
  given?: ReadonlyMap<Rule, Series[]>;
  /** For `resumes`: the same rules on series with the same past. None of them failed. */
  resumesFrom?: { writtenBy(rule: Rule): Series[] } | undefined;
  /** More scraped series, which only templates read. It is called when one first does, as in most runs no alert fires. */
  forTemplates?: (() => Series[]) | undefined;
}

/**
 * When a rule sees a sample that another writes.
 * - `fresh`: at once, as from an earlier rule of its group.
 * - `delayed`: just after it was due. Groups run apart, and at worst the writer's turn comes right after the reader's.
 * - `stepwise`: that can only be told at each evaluation, as in a loop of rules, or over a range of a later rule's samples.
 */
type Timing = "fresh" | "delayed" | "stepwise";

/** How much later a `delayed` sample is stamped. */
export const delayFor = (interval: number): number => Math.min(SECOND, interval);

export interface RuleTask {
  rule: Rule;
  /** How long before the start it must begin. */
  head: number;
  /** How much longer before that its readers need what it wrote in an earlier evaluation. It is 0 unless it resumes. */
  resumed: number;
  /** The times of its evaluations. It queries `queryOffset` earlier. */
  grid: Grid;
  queryOffset: number;
  inputs: Map<Rule, Timing>;
}

/** The rules, other than itself, that it has to follow step by step. */
export function stepwiseInputs({ rule, inputs }: RuleTask): Rule[] {
  const followed: Rule[] = [];
  for (const [producer, timing] of inputs) if (producer !== rule && timing === "stepwise") followed.push(producer);
  return followed;
}

export const intervalOf = ({ group }: Rule, options: Schedule & Pick<RuleOptions, "lockstep">): number =>
  options.lockstep ? options.interval : (group.interval ?? options.interval);

const queryOffsetOf = ({ group }: Rule, options: Schedule): number => group.queryOffset ?? options.queryOffset ?? 0;

type HeadStart = Pick<RuleTask, "head" | "resumed">;

/** To evaluate fewer steps again costs less than to join two stretches. */
const FEWEST_STEPS_RESUMED = 120;

/** How long before the start each rule must begin, at most, for every alert's state to be right from then on. */
function headStarts(ruleSet: RuleSet, stages: Rule[][], options: Schedule): Map<Rule, HeadStart> {
  const neededBy = new Map<Rule, number>();
  const heads = new Map<Rule, HeadStart>();
  // Whole intervals, and two more: one for the phase, and one for the state that was in force.
  const warmUp = (rule: Rule): number => rule.holdFor + rule.keepFiringFor + 2 * intervalOf(rule, options);
  const alsoRead = ({ kind, name }: Rule): number => (kind === "record" && options.alsoRead?.(name)) || 0;
  for (const stage of stages.toReversed()) {
    const lags = stage.flatMap((rule) =>
      ruleReads(ruleSet, rule).filter(({ producers }) => producers.some((p) => stage.includes(p))),
    );
    // A loop's past has no end, so it gets one full turn.
    const turn = lags.reduce((sum, { reach }) => sum + reach, 0);
    const needed = Math.max(...stage.map((rule) => Math.max(neededBy.get(rule) ?? 0, alsoRead(rule))));
    const first = stage[0]!;
    const mayResume = options.resumes && first.kind === "record" && lags.length === 0;
    const resumed = mayResume && needed >= FEWEST_STEPS_RESUMED * intervalOf(first, options) ? needed : 0;
    const head = needed - resumed + stage.reduce((sum, rule) => sum + warmUp(rule), turn);
    for (const rule of stage) {
      heads.set(rule, { head, resumed });
      for (const { reach, producers } of ruleReads(ruleSet, rule)) {
        // What a resuming rule reads keeps its whole past too, so that panels and routes see what they would without that.
        const need = head + resumed + queryOffsetOf(rule, options) + reach;
        for (const producer of producers) neededBy.set(producer, Math.max(need, neededBy.get(producer) ?? 0));
      }
    }
  }
  return heads;
}

/** How far before the start the rules read a metric's scraped samples, or with none, any. It is 0 if none reads it. */
export function pastNeeded(ruleSet: RuleSet, options: Schedule): (metric: string | undefined) => number {
  const heads = headStarts(ruleSet, evaluationStages(ruleSet, options.only ?? ruleSet.rules), options);
  const needs = [...heads].flatMap(([rule, { head }]) =>
    ruleReads(ruleSet, rule).map(({ selector, reach }) => ({
      selector,
      past: head + queryOffsetOf(rule, options) + reach,
    })),
  );
  const byName = groupBy(needs, ({ selector }) => selector.name);
  return memo((metric) =>
    (metric === undefined ? needs : [...(byName.get(metric) ?? []), ...(byName.get(undefined) ?? [])]).reduce(
      (most, { selector, past }) => (mayRead(selector, metric) ? Math.max(most, past) : most),
      0,
    ),
  );
}

/** Negative if `a` runs before `b` at one instant, and NaN if they run apart. */
export function turnOrder(a: Rule, b: Rule, { lockstep }: RuleOptions): number {
  if (a.group === b.group) return a.index - b.index;
  return lockstep ? lockstep.indexOf(a.group) - lockstep.indexOf(b.group) : Number.NaN;
}

/** Whether all that the expression takes from the selector is each series' latest value. */
function takesLatestValue(expr: Expr, selector: Selector): boolean {
  const looksAtTimes = (part: Expr): boolean => isRange(part) || (part.kind === "call" && part.name === "timestamp");
  const isWrapped = descendants(expr).some((part) => looksAtTimes(part) && descendants(part).includes(selector));
  return selector.offset === 0 && selector.at === undefined && !isWrapped;
}

function timingOf(reader: Rule, producer: Rule, selectors: Selector[], options: RuleOptions): Timing {
  const lag = queryOffsetOf(producer, options) - queryOffsetOf(reader, options);
  const order = turnOrder(producer, reader, options);
  if (lag !== 0) return lag < 0 ? "fresh" : "stepwise";
  if (order < 0) return "fresh";
  const isApart = options.groupPhases?.get(producer.group) !== options.groupPhases?.get(reader.group);
  if (Number.isNaN(order)) return isApart ? "fresh" : "delayed";
  // The previous evaluation's value is then the same thing, and needs no steps.
  const isSimple = intervalOf(reader, options) < LOOKBACK && selectors.every((s) => takesLatestValue(reader.expr, s));
  return isSimple ? "delayed" : "stepwise";
}

function gridOf(rule: Rule, head: number, options: RuleOptions): Grid {
  const { start, end, lockstep } = options;
  const phase = options.groupPhases?.get(rule.group) ?? options.phase ?? start;
  const step = intervalOf(rule, options);
  const first = phase + Math.ceil((start - (lockstep ? 0 : head) - phase) / step) * step;
  return { start: first, step, count: countEvaluations(rule.node, end - first, step) };
}

export function countEvaluations(blamed: Yaml, span: number, step: number): number {
  const count = Math.floor(span / step) + 1;
  if (count <= LIMITS.evaluations) return count;
  const message = `evaluating every ${formatDuration(step)} for ${formatDuration(span)} passes the limit of ${LIMITS.evaluations} evaluations`;
  return refuse(blamed, message, "Use a longer interval, or a shorter time.");
}

/** Stages in the order that they can run. One with several tasks is a loop. */
export function planRules(ruleSet: RuleSet, options: RuleOptions): RuleTask[][] {
  const { interval, queryOffset, only = ruleSet.rules, resumes = false, lockstep, part } = options;
  const plan = (): Untimed[][] => untimedPlan(ruleSet, options);
  const stages =
    lockstep || options.groupPhases
      ? plan()
      : memo(plan, plansOf(ruleSet)(only))(`${interval} ${queryOffset} ${resumes}`);
  return stages
    .filter(([task]) => part?.has(task!.rule) ?? true)
    .map((stage) =>
      stage.map(({ rule, head, resumed, queryOffset, inputs }) => ({
        rule,
        head,
        resumed,
        queryOffset,
        inputs,
        grid: gridOf(rule, head, options),
      })),
    );
}

type Untimed = Omit<RuleTask, "grid">;

/** The same rules are planned for hundreds of runs and timings. */
const plansOf = memo(
  (_: RuleSet) => memo((_: readonly Rule[]) => new Map<string, Untimed[][]>(), new WeakMap()),
  new WeakMap(),
);

export function untimedPlan(ruleSet: RuleSet, options: RuleOptions): Untimed[][] {
  const stages = evaluationStages(ruleSet, options.only ?? ruleSet.rules);
  const heads = headStarts(ruleSet, stages, options);
  return stages.map((stage) =>
    stage.map((rule) => {
      const reads = ruleReads(ruleSet, rule);
      const inputs = new Map<Rule, Timing>();
      for (const producer of new Set(reads.flatMap(({ producers }) => producers))) {
        const selectors = reads.filter(({ producers }) => producers.includes(producer)).map(({ selector }) => selector);
        inputs.set(producer, stage.includes(producer) ? "stepwise" : timingOf(rule, producer, selectors, options));
      }
      const { head, resumed } = heads.get(rule)!;
      return { rule, head, resumed, queryOffset: queryOffsetOf(rule, options), inputs };
    }),
  );
}
