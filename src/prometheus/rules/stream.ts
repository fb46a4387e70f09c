// Evaluates a long time in legs, so that only the samples which the rules still reach are held.

import type { Grid } from "../promql/column.js";
import { labelKey } from "../promql/labels.js";
import type { Labels } from "../promql/series.js";
import type { Store } from "../promql/store.js";
import type { AlertInterval, RuleFailure } from "../timeline.js";
import { AlertState } from "./alert-state.js";
import { CarriedRecording } from "./carried-recording.js";
import { ruleReads } from "./dependencies.js";
import { toAlertIntervals } from "./evaluate.js";
import type { AlertSample, EvaluatedAlert } from "./evaluated-alert.js";
import { planRules, type RuleOptions, type RuleTask } from "./plan.js";
import type { Rule, RuleSet } from "./rule-set.js";
import { type Leg, RuleRun } from "./run.js";

/** The part of a grid after `from`, up to and with `to`. */
function within({ start, step, count }: Grid, from: number, to: number): Grid {
  const stepsUpTo = (time: number): number => Math.min(count, Math.max(0, Math.floor((time - start) / step) + 1));
  return { start: start + stepsUpTo(from) * step, step, count: stepsUpTo(to) - stepsUpTo(from) };
}

/** It finds what `evaluateRules` would, but for the alerts that never fired, and for clashes between two rules' series. */
export class RuleStream {
  readonly tasks: readonly RuleTask[];
  readonly #stages: RuleTask[][];
  readonly #states = new Map<Rule, AlertState | CarriedRecording>();
  /** How far back any rule reads what this one writes. */
  readonly #reaches = new Map<Rule, number>();
  readonly #renderers = new Map<Rule, (sample: AlertSample) => Labels>();
  readonly #fired = new Map<EvaluatedAlert, { rule: Rule; annotations: Labels }>();
  readonly #recorded = new Map<string, Labels>();
  #reached = Number.NEGATIVE_INFINITY;

  constructor(
    readonly ruleSet: RuleSet,
    readonly options: RuleOptions,
  ) {
    this.#stages = planRules(ruleSet, options);
    this.tasks = this.#stages.flat();
    for (const task of this.tasks) {
      const { rule, queryOffset, grid } = task;
      const render = (sample: AlertSample): Labels => this.#renderers.get(rule)!(sample);
      this.#states.set(rule, rule.kind === "record" ? new CarriedRecording(task) : new AlertState(task, render));
      for (const { reach, producers } of ruleReads(ruleSet, rule))
        for (const producer of producers)
          this.#reaches.set(producer, Math.max(this.#reaches.get(producer) ?? 0, reach + queryOffset + grid.step));
    }
  }

  get firedCount(): number {
    return this.#fired.size;
  }

  /** Carries out the evaluations up to `to`, on a store that has what they read. Gives each rule's first failure in them. */
  advance(scraped: Store, to: number): RuleFailure[] {
    const leg: Leg = {
      stages: this.#stages.map((stage) =>
        stage.map((task) => ({ ...task, grid: within(task.grid, this.#reached, to) })),
      ),
      stateOf: ({ rule }, renderLabels) => {
        this.#renderers.set(rule, renderLabels);
        return this.#states.get(rule)!;
      },
    };
    const run = new RuleRun(this.ruleSet, scraped, this.options, undefined, leg);
    for (const [rule, { alerts }] of this.#states) {
      for (const alert of alerts as EvaluatedAlert[]) {
        if (alert.firedAt !== undefined && !this.#fired.has(alert))
          this.#fired.set(alert, { rule, annotations: run.annotationsOf(rule, alert, alert.firedAt) });
        // They hold the leg's samples.
        alert.stretches = [];
      }
    }
    for (const [rule, state] of this.#states) {
      if (state instanceof CarriedRecording)
        for (const { labels } of state.series()) this.#recorded.set(labelKey(labels), labels);
      state.forget(to - (this.#reaches.get(rule) ?? 0));
    }
    this.#renderers.clear();
    this.#reached = to;
    return [...run.outcomes].flatMap(([rule, { failure }]) => (failure ? { rule: rule.index, ...failure } : []));
  }

  /** Every series that a recording rule has written so far. */
  recorded(): Labels[] {
    return [...this.#recorded.values()];
  }

  alerts(): AlertInterval[] {
    const found = [...this.#fired].map(([alert, { rule }]) => ({ rule, alert }));
    return toAlertIntervals(found, this.options, (_, alert) => this.#fired.get(alert)!.annotations);
  }
}
