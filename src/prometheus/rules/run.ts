// Carries out a plan. A rule is evaluated over its whole time range at once wherever that gives the same result.

import { isDeepStrictEqual } from "node:util";
import { memo, remember } from "../../base/memo.js";
import { type Column, type Grid, gridTimes } from "../promql/column.js";
import { PromqlError } from "../promql/error.js";
import { type EvaluationOptions, evaluate } from "../promql/evaluate.js";
import { parseOnce } from "../promql/parse.js";
import { findSelectors, type Read } from "../promql/reads.js";
import type { Labels, Series } from "../promql/series.js";
import { Store } from "../promql/store.js";
import type { RuleFailure } from "../timeline.js";
import { AlertState } from "./alert-state.js";
import { CarriedRecording } from "./carried-recording.js";
import { definitionOf, rivalsOf } from "./definition.js";
import { findProducers, ruleReads } from "./dependencies.js";
import { type AlertSample, type EvaluatedAlert, lastAlertSample } from "./evaluated-alert.js";
import { firstRuleFailures, type RuleOutput } from "./failures.js";
import { delayed, type Sample, until } from "./output-series.js";
import { delayFor, planRules, type RuleOptions, type RuleTask, stepwiseInputs, turnOrder } from "./plan.js";
import { RecordingState } from "./recording-state.js";
import type { RuleEvaluator } from "./rule-evaluator.js";
import type { Rule, RuleSet } from "./rule-set.js";

export interface RuleTaskResult {
  /** Equal for two rules that must give the same outcome on the same series, given the same `start`. */
  signature: string;
  /** From when its output is known. An outcome that began earlier than needed serves as well. */
  start: number;
  /** Stands for the signature in those of its readers. */
  id: number;
  state: RuleEvaluator;
  /** The same, but without what a rule that resumes wrote earlier. */
  own: RuleEvaluator;
  /** Its first. */
  failure?: { at: number; message: string };
}

/** What a rule's expression was evaluated on. */
export interface RuleView {
  store: Store;
  grid: Grid;
  options: EvaluationOptions;
}

/** A stretch of a longer evaluation, whose rules keep their state from one stretch to the next. */
export interface Leg {
  stages: RuleTask[][];
  stateOf(task: RuleTask, renderLabels: (sample: AlertSample) => Labels): RuleEvaluator;
}

let outcomesMade = 0;

const definitionIds = new Map<string, number>();
const idOfDefinition = memo(() => definitionIds.size, definitionIds);
/** Short, as it goes into a signature at each evaluation. */
const definitionId = memo((rule: Rule) => idOfDefinition(definitionOf(rule)), new WeakMap());

export class RuleRun {
  readonly tasks = new Map<Rule, RuleTask>();
  readonly outcomes = new Map<Rule, RuleTaskResult>();
  /** A template has asked for series that its text doesn't show: of another name, or from longer ago. */
  hasUnforeseenQuery = false;
  #bySignature: Map<string, RuleTaskResult> | undefined;
  #inTurn: Rule[] = [];
  #queried: Store | undefined;
  /** Rules that differ a little fire at the same times, and their pages ask the same of the scraped series. */
  readonly #answers: Map<string, Sample[]>;

  /** Outcomes of an `earlier` run on the same store and options are kept for the rules that nothing has changed. */
  constructor(
    readonly ruleSet: RuleSet,
    readonly scraped: Store,
    readonly options: RuleOptions,
    earlier?: RuleRun,
    private readonly leg?: Leg,
  ) {
    this.#answers = earlier ? earlier.#answers : new Map();
    for (const stage of leg?.stages ?? planRules(ruleSet, options)) {
      for (const task of stage) this.tasks.set(task.rule, task);
      const task = stage[0]!;
      if (options.given?.has(task.rule)) this.takeGiven(task);
      else if (stage.length === 1 && !task.inputs.has(task.rule)) this.runOrReuse(task, earlier);
      else if (stepwiseInputs(task).length > 0) this.runInSteps(stage);
      else this.runOnOwnOutput(task);
    }
  }

  private bySignature(): Map<string, RuleTaskResult> {
    this.#bySignature ??= new Map([...this.outcomes.values()].map((outcome) => [outcome.signature, outcome]));
    return this.#bySignature;
  }

  viewOf(rule: Rule): RuleView {
    const task = this.tasks.get(rule)!;
    return { store: this.storeFor(rule), grid: queryGrid(task), options: this.queryOptions(task.queryOffset) };
  }

  /** The scraped series, and all that the rules wrote. */
  wholeStore(): Store {
    return new Store(
      this.inTurn().flatMap((rule) => this.outcomes.get(rule)!.state.series()),
      this.scraped,
    );
  }

  failures(): RuleFailure[] {
    const results: RuleOutput[] = [];
    for (const rule of this.inTurn()) {
      const { state, failure } = this.outcomes.get(rule)!;
      const mayClash = this.options.lockstep || rivalsOf(rule).length > 1;
      if (mayClash || failure) results.push({ rule, series: mayClash ? state.series() : [], failure });
    }
    return firstRuleFailures(results, this.options, this.scraped);
  }

  inTurn(): Rule[] {
    if (this.#inTurn.length === this.outcomes.size) return this.#inTurn;
    const groups = this.options.lockstep ?? this.ruleSet.groups;
    this.#inTurn = [];
    for (const { rules } of groups) for (const rule of rules) if (this.outcomes.has(rule)) this.#inTurn.push(rule);
    return this.#inTurn;
  }

  annotationsOf(rule: Rule, alert: EvaluatedAlert, at: number): Labels {
    return this.render(rule, "annotations", lastAlertSample(alert, at, this.tasks.get(rule)!.grid.step));
  }

  private takeGiven(task: RuleTask): void {
    const outcome = this.begin(task, "");
    this.outcomes.set(task.rule, outcome);
    outcome.state.allAtOnce([], queryGrid(task));
  }

  private runOrReuse(task: RuleTask, earlier: RuleRun | undefined): void {
    const { rule, grid } = task;
    const signature = this.signatureOf(task);
    const known = earlier?.bySignature().get(signature);
    const start = grid.start - task.resumed;
    // With `keep_firing_for`, a flapping alert's state depends on when it began, however long ago.
    const serves = known && (rule.keepFiringFor > 0 ? known.start === start : known.start <= start);
    const outcome = serves ? known : this.begin(task, signature);
    this.outcomes.set(rule, outcome);
    if (outcome === known) return;
    if (stepwiseInputs(task).length > 0) this.takeTurns([task]);
    else this.runAtOnce(task, outcome);
    // Many a change to a recording rule changes nothing that it writes, and then its readers need no evaluation.
    const before = rule.kind === "record" && earlier?.outcomes.get(earlier.ruleSet.rules[rule.index]!);
    if (before && isDeepStrictEqual(outcome.state.series(), before.state.series())) outcome.id = before.id;
  }

  private runAtOnce({ rule, grid }: RuleTask, outcome: RuleTaskResult): void {
    const view = this.viewOf(rule);
    const { columns, errors } = evaluateOrFail(rule, view);
    if (errors.size > 0 || !outcome.state.allAtOnce(columns, view.grid))
      for (let i = 0; i < grid.count; i++) advance(outcome, grid.start + i * grid.step, columns, i, errors.get(i));
  }

  /** A selector such as `{job="a"}` may match the rule's own output. While there is none, that needs no steps. */
  private runOnOwnOutput(task: RuleTask): void {
    const outcome = this.begin(task, "");
    this.outcomes.set(task.rule, outcome);
    const { columns, errors } = evaluateOrFail(task.rule, this.viewOf(task.rule));
    if (columns.length + errors.size + outcome.state.series().length > 0) this.runInSteps([task]);
  }

  private runInSteps(stage: RuleTask[]): void {
    for (const task of stage) this.outcomes.set(task.rule, this.begin(task, ""));
    this.takeTurns(stage);
  }

  private takeTurns(stage: RuleTask[]): void {
    const order = this.inTurn();
    const turns = stage
      .toSorted((a, b) => order.indexOf(a.rule) - order.indexOf(b.rule))
      .flatMap((task) => Array.from(gridTimes(task.grid), (at) => ({ task, at })))
      .sort((a, b) => a.at - b.at);
    for (const { task, at } of turns) {
      const { rule, grid, queryOffset } = task;
      const view = {
        store: this.storeFor(rule, at),
        grid: { ...grid, start: at - queryOffset, count: 1 },
        options: this.queryOptions(queryOffset),
      };
      const { columns, errors } = evaluateOrFail(rule, view);
      advance(this.outcomes.get(rule)!, at, columns, 0, errors.get(0));
    }
  }

  private begin(task: RuleTask, signature: string): RuleTaskResult {
    const { rule } = task;
    const renderLabels = (sample: AlertSample): Labels => this.render(rule, "labels", sample);
    const { given, resumesFrom } = this.options;
    const own =
      this.leg?.stateOf(task, renderLabels) ??
      (rule.kind === "record" ? new RecordingState(task, given?.get(rule)) : new AlertState(task, renderLabels));
    const state = task.resumed ? new CarriedRecording(task, resumesFrom!.writtenBy(rule), own as RecordingState) : own;
    return { signature, start: task.grid.start - task.resumed, id: outcomesMade++, state, own };
  }

  private signatureOf({ rule, grid, queryOffset, inputs }: RuleTask): string {
    // A label's query may read anything, so such an outcome is never reused.
    const unique = rule.templates.labels.some(([, template]) => template.asksPrometheus) && outcomesMade;
    let signature = `${definitionId(rule)} ${grid.step} ${grid.start + grid.count * grid.step} ${queryOffset} ${unique}`;
    for (const [producer, timing] of inputs)
      signature += ` ${this.outcomes.get(producer)!.id}${timing === "stepwise" ? `-${this.lagOf(rule, producer)}` : timing}`;
    return signature;
  }

  /** With `at`, only what had been written before the rule's turn at that time. */
  private storeFor(rule: Rule, at?: number): Store {
    const { inputs, grid } = this.tasks.get(rule)!;
    const series = [...inputs].flatMap(([producer, timing]) => {
      if (timing === "stepwise" && at !== undefined) return this.writtenBefore(rule, at, producer);
      const written = this.outcomes.get(producer)!.state.series();
      return timing === "delayed" ? delayedBy(written)(delayFor(grid.step)) : written;
    });
    return series.length > 0 ? new Store(series, this.scraped) : this.scraped;
  }

  private writtenBefore(rule: Rule, at: number, producer: Rule): Series[] {
    return until(this.outcomes.get(producer)!.state.series(), at - this.lagOf(rule, producer));
  }

  /** At its turn, a rule sees those of the producer's samples that are at least this old. */
  private lagOf(rule: Rule, producer: Rule): number {
    return this.tasks.get(producer)!.queryOffset + (turnOrder(producer, rule, this.options) < 0 ? 0 : 1);
  }

  private queryOptions(horizon: number): EvaluationOptions {
    return { major: this.ruleSet.major, subqueryStep: this.options.interval, horizon };
  }

  private render(rule: Rule, field: "labels" | "annotations", sample: AlertSample): Labels {
    const { externalLabels = {}, externalUrl = "" } = this.options;
    const query = (text: string): Sample[] => this.query(text, rule, sample.at);
    const context = { alert: rule.name, major: this.ruleSet.major, externalLabels, externalUrl, query, ...sample };
    return Object.fromEntries(rule.templates[field].map(([name, template]) => [name, template.render(context)]));
  }

  private query(text: string, rule: Rule, at: number): Sample[] {
    const { expr, reads, read } = queryReaderOf(this.ruleSet)(text);
    const foreseen = ruleReads(this.ruleSet, rule);
    const isForeseen = ({ selector, reach }: Read): boolean =>
      foreseen.some((one) => one.inTemplate && one.selector.name === selector.name && one.reach >= reach);
    this.hasUnforeseenQuery ||= !reads.every(isForeseen);
    const { forTemplates } = this.options;
    this.#queried ??= forTemplates ? new Store(forTemplates(), this.scraped) : this.scraped;
    const written =
      read.size === 0 ? [] : this.inTurn().flatMap((one) => (read.has(one) ? this.writtenBefore(rule, at, one) : []));
    const ask = (store: Store): Sample[] => queryAt(expr, store, at, this.queryOptions(0));
    if (written.length > 0) return ask(new Store(written, this.#queried));
    return remember(this.#answers, `${at} ${text}`, () => ask(this.#queried!));
  }
}

/** Many rules read one rule's output, in evaluation after evaluation. */
const delayedBy = memo((series: Series[]) => memo((delay: number) => delayed(series, delay)), new WeakMap());

function queryGrid({ grid: { start, step, count }, queryOffset }: RuleTask): Grid {
  return { start: start - queryOffset, step, count };
}

/** Each page of each run asks the same few queries. Gives one's expression, and the rules whose output it may read. */
const queryReaderOf = memo(
  (ruleSet: RuleSet) =>
    memo((text: string) => {
      const expr = parseOnce(text, ruleSet.major);
      const reads = findSelectors(expr);
      return { expr, reads, read: new Set(reads.flatMap(({ selector }) => findProducers(ruleSet, selector))) };
    }),
  new WeakMap(),
);

/** An instant query. Throws a PromqlError if it fails. */
export function queryAt(expr: Rule["expr"], store: Store, at: number, options: EvaluationOptions): Sample[] {
  const { columns, errors } = evaluate(expr, store, { start: at, step: options.subqueryStep, count: 1 }, options);
  for (const error of errors.values()) throw error;
  return columns.map(({ labels, values }) => ({ labels, value: values[0]! }));
}

/** Prometheus loads a rule whose expression is a range or a string, and fails it at every evaluation. */
function evaluateOrFail({ expr }: Rule, { store, grid, options }: RuleView): ReturnType<typeof evaluate> {
  try {
    return evaluate(expr, store, grid, options);
  } catch (error) {
    if (!(error instanceof PromqlError)) throw error;
    return { columns: [], errors: new Map(Array.from({ length: grid.count }, (_, i) => [i, error])) };
  }
}

/** A failed evaluation changes nothing: alerts stay as they were, and no series goes stale. */
function advance(
  outcome: RuleTaskResult,
  at: number,
  columns: readonly Column[],
  i: number,
  error?: PromqlError,
): void {
  const message = error?.message ?? outcome.state.step(at, columns, i);
  if (message !== undefined) outcome.failure ??= { at, message };
}
