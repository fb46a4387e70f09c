// Joins measure, evaluate and judge: one recorded run in, its judgement at the worst timing out.

import type { Cache } from "../../base/cache.js";
import type { Family } from "../../model/metrics/family.js";
import { route } from "../../prometheus/routing/dispatch.js";
import { distinctPeriods } from "../../prometheus/routing/periods.js";
import { rulesReadBy } from "../../prometheus/rules/dependencies.js";
import type { RuleSetResult } from "../../prometheus/rules/evaluate.js";
import type { AlertInterval, Timeline } from "../../prometheus/timeline.js";
import { movedBy } from "../../prometheus/timeline.js";
import { type Variant, variantsOf } from "../../setup/config/variants.js";
import type { Judgement } from "../judge/judge.js";
import { judge } from "../judge/judge.js";
import type { RunRecord } from "../judge/record.js";
import { worstInWeek, worstJudgement } from "../judge/worst.js";
import type { FiredRules } from "../result/rule-states.js";
import { firedRules } from "../result/rule-states.js";
import { EPOCH } from "./calendar.js";
import type { Monitoring } from "./monitoring.js";
import { loadMonitoring } from "./monitoring.js";
import type { Phase } from "./phases.js";
import { otherPhases, worstPhases } from "./phases.js";
import type { RecordedRun } from "./recorded-run.js";
import { runRecord } from "./run-record.js";
import { type RuleOutput, type SearchSteps, Sides } from "./sides.js";
import { acrossVariants } from "./variants.js";

type Moment = Pick<RunRecord, "start" | "period">;

/** A judgement, with the evaluation that explains it. */
export interface JudgedTiming {
  judgement: Judgement;
  evaluation: RuleSetResult;
  /** How much later than that evaluation the run is set, where it was moved to another time of the week. */
  shift?: number;
}

export interface JudgedRun extends JudgedTiming {
  recorded: RecordedRun;
  /** The families whose series differ from the healthy run's. It is costly. */
  changed(): Family[];
  /** Over all timings. */
  rules: FiredRules;
}

const WEEK_TIME = new Intl.DateTimeFormat("en-GB", {
  weekday: "long",
  hour: "2-digit",
  minute: "2-digit",
  timeZone: "UTC",
});

export class TimingSearch {
  readonly monitoring: Monitoring;
  readonly #sides: Sides;
  readonly #variants: TimingSearch[];

  constructor(
    monitoring: Monitoring,
    private readonly steps: Partial<SearchSteps> = {},
    cache?: Cache,
  ) {
    this.#sides = new Sides(monitoring, steps, cache);
    this.monitoring = this.#sides.monitoring;
    // The steps that share work know of one config only.
    const search = ({ config }: Variant): TimingSearch =>
      new TimingSearch(loadMonitoring(config, monitoring.plans, monitoring), { alerts: steps.alerts }, cache);
    this.#variants = variantsOf(monitoring.config).map(search);
  }

  async judge(recorded: RecordedRun): Promise<JudgedRun> {
    if (this.#variants.length === 0) return this.#judgeAlone(recorded);
    const all: JudgedRun[] = [];
    for (const search of this.#variants) all.push(await search.judge(recorded));
    const judgement = acrossVariants(
      variantsOf(this.monitoring.config),
      all.map((one) => one.judgement),
    );
    const rules = {
      noisy: all.flatMap((one) => one.rules.noisy),
      exercised: all.flatMap((one) => one.rules.exercised),
    };
    return { ...all.find((one) => one.judgement.record === judgement.record)!, judgement, rules };
  }

  async #judgeAlone(recorded: RecordedRun): Promise<JudgedRun> {
    const { config } = this.monitoring;
    const { onset } = recorded.plan;
    let families: Family[] | undefined;
    const changed = (): Family[] => (families ??= this.#sides.changedIn(recorded));
    const differs = (): boolean => this.steps.differs ?? changed().length > 0;
    const timings: JudgedTiming[] = [];
    const judgements: Judgement[] = [];
    const tryPhases = async (phases: Phase[]): Promise<Judgement> => {
      for (const phase of phases) {
        const week = await this.#throughTheWeek(recorded, phase, differs);
        timings.push(...week);
        judgements.push(worstInWeek(week.map(({ judgement }) => judgement)));
      }
      return worstJudgement(judgements);
    };
    let judgement = await tryPhases(worstPhases(onset, config.intervals));
    const close = judgement.status === "pass" ? this.#closeCalls(judgement) : [];
    const steps = close.flatMap((rule) => this.#groupIntervals(rule));
    if (steps.length > 0) judgement = await tryPhases(otherPhases(onset, config.intervals, Math.max(...steps)));
    const uptime = this.monitoring.shortestUptime;
    if (uptime && judgement.status !== "fail")
      judgement = await tryPhases(worstPhases(onset, config.intervals).map((phase) => ({ ...phase, uptime })));
    return {
      ...timings.find((timing) => timing.judgement.record === judgement.record)!,
      judgement,
      recorded,
      changed,
      rules: firedRules(timings.map((timing) => timing.judgement)),
    };
  }

  /** The rules with which other phases could turn this pass: they barely kept a time limit, or barely stayed pending. */
  #closeCalls({ checks, record }: Judgement): number[] {
    const { config, ruleSet } = this.monitoring;
    const slack = (rule: number): number =>
      this.#groupIntervals(rule).reduce((sum, step) => sum + step, config.intervals.scrape);
    const kept = checks.flatMap(({ margin = Infinity, alerts: [alert] = [] }) =>
      alert && margin <= slack(alert.rule) ? alert.rule : [],
    );
    if (!checks.some(({ quietFor }) => quietFor)) return kept;
    const blips = record.timeline.alerts.filter(
      ({ rule, pendingAt, firedAt, endedAt }) =>
        firedAt === undefined &&
        endedAt !== undefined &&
        ruleSet.rules[rule]!.holdFor - (endedAt - pendingAt) < slack(rule),
    );
    return [...kept, ...blips.map(({ rule }) => rule)];
  }

  /** The interval of each group through which a sample passes on its way to this alert. */
  #groupIntervals(index: number): number[] {
    const { config, ruleSet } = this.monitoring;
    const rule = ruleSet.rules[index]!;
    const groups = new Set([rule, ...rulesReadBy(ruleSet, rule)].map(({ group }) => group));
    return [...groups].map(({ interval }) => interval ?? config.intervals.evaluation);
  }

  async #throughTheWeek(recorded: RecordedRun, phase: Phase, differs: () => boolean): Promise<JudgedTiming[]> {
    const { calendar, routing } = this.monitoring;
    const { onset, duration } = recorded.plan;
    const week: JudgedTiming[] = [];
    for (const at of calendar.length > 0 ? calendar : [EPOCH + onset]) {
      const period = calendar.length > 0 ? `${WEEK_TIME.format(at)} UTC` : undefined;
      week.push(await this.#at(recorded, phase, { start: at - onset, period }, differs));
    }
    const periods = routing ? distinctPeriods(routing, EPOCH, duration - onset) : [];
    if (periods.length < 2) return week;
    // Each period of the routes begins as an alert that matters fires: a short one could be over before it did.
    const starts = new Map<number, { timing: JudgedTiming; period: string }>();
    for (const timing of week) {
      const { record, checks, alerts } = timing.judgement;
      const deciding = [...checks.map((check) => check.alerts?.[0]), alerts[0]?.interval];
      for (const { firedAt } of deciding.filter((alert) => alert !== undefined)) {
        const into = Math.max(firedAt - record.start, onset);
        for (const { at, name } of periods) starts.set(at - into, { timing, period: name });
      }
    }
    const named: JudgedTiming[] = [];
    for (const [start, { timing, period }] of starts) {
      const moment = { start, period };
      named.push(calendar.length > 0 ? await this.#at(recorded, phase, moment, differs) : this.#moved(timing, moment));
    }
    return [...named, ...week];
  }

  async #at(recorded: RecordedRun, phase: Phase, moment: Moment, differs: () => boolean): Promise<JudgedTiming> {
    const { start } = moment;
    const { own, healthy } = await this.#sides.at(recorded, phase, start);
    const timeline = this.#timeline(own, start + recorded.plan.duration);
    const happened = { ...moment, uptime: phase.uptime, timeline, healthyAlerts: healthy.alerts, caveats: [] };
    const evaluations = { recording: own.evaluation, healthy: healthy.evaluation };
    const record = runRecord(recorded, happened, evaluations, differs, this.monitoring);
    return { judgement: judge(record, this.monitoring.config), evaluation: own.evaluation };
  }

  /** The same alerts at another time of the week. Only their routes can differ. */
  #moved({ judgement: { record }, evaluation }: JudgedTiming, moment: Moment): JudgedTiming {
    const shift = moment.start - record.start;
    const move = (alert: AlertInterval): AlertInterval => movedBy(alert, shift);
    const { alerts, failures } = record.timeline;
    const output = { alerts: alerts.map(move), failures: failures.map((one) => ({ ...one, at: one.at + shift })) };
    const timeline = this.#timeline(output, moment.start + record.plan.duration);
    const moved = { ...record, ...moment, timeline, healthyAlerts: record.healthyAlerts.map(move) };
    return { judgement: judge(moved, this.monitoring.config), evaluation, shift };
  }

  #timeline({ alerts: all, failures }: RuleOutput, end: number): Timeline {
    const { routing, scope } = this.monitoring;
    // An alert that fires only because we make no series for it must inhibit nothing.
    const alerts = all.filter(({ rule }) => scope.alerts.some(({ index }) => index === rule));
    return { alerts, failures, notifications: routing ? route(routing, alerts, end) : [] };
  }
}
