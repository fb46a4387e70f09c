// Joins measure, evaluate and judge: one recorded run in, its judgement at the worst timing out.

import type { Family } from "../../model/metrics/family.js";
import type { Series } from "../../prometheus/promql/series.js";
import { route } from "../../prometheus/routing/dispatch.js";
import { distinctPeriods } from "../../prometheus/routing/periods.js";
import { rulesReadBy } from "../../prometheus/rules/dependencies.js";
import { type Evaluation, evaluateRules } from "../../prometheus/rules/evaluate.js";
import type { RuleOptions } from "../../prometheus/rules/plan.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import { type Episode, movedBy, type Timeline } from "../../prometheus/timeline.js";
import type { Expectation } from "../../setup/scenario/plan.js";
import type { Run } from "../../setup/scenario/runs.js";
import { firedDuring } from "../judge/alerts.js";
import { doubtsOf, type Inquiry, silenceOf } from "../judge/explain.js";
import { type Judgement, judge, worstOf, worstOfWeek } from "../judge/judge.js";
import type { Trial } from "../judge/trial.js";
import { asSent } from "./alert-relabelling.js";
import { EPOCH } from "./calendar.js";
import type { Monitoring } from "./monitoring.js";
import { otherPhases, type Phase, worstPhases } from "./phases.js";
import type { Subject, World } from "./subject.js";

type Alerting = Pick<Timeline, "episodes" | "failures">;

/** Has the last word on which alerts fire. Explanations and panels always come from our own evaluation. */
export type Backend = (ruleSet: RuleSet, series: Series[], options: RuleOptions) => Promise<Alerting>;

interface Evaluated extends Alerting {
  evaluation: Evaluation;
}

/** A judgement, with what it takes to explain it. */
export interface Examined {
  judgement: Judgement;
  inquiry: Inquiry;
}

export interface RunExamined {
  run: Run;
  subject: Subject;
  examined: Examined;
}

/** What a real stack did, in place of what we work out. */
type Observed = Pick<Trial, "start" | "timeline" | "twin">;

const WEEK_TIME = new Intl.DateTimeFormat("en-GB", {
  weekday: "long",
  hour: "2-digit",
  minute: "2-digit",
  timeZone: "UTC",
});

export class Examiner {
  /** The rules that fired in a twin, and those that fired because of a fault, at any timing so far. */
  readonly noisy = new Set<number>();
  readonly exercised = new Set<number>();
  readonly #twins = new WeakMap<World, Map<string, Evaluated>>();

  constructor(
    readonly monitoring: Monitoring,
    private readonly backend?: Backend,
    private readonly evaluator = evaluateRules,
  ) {}

  async examine(subject: Subject): Promise<Examined> {
    const { config } = this.monitoring;
    let families: Family[] | undefined;
    const changed = (): Family[] => (families ??= subject.changed(config));
    const inquiries = new Map<Trial, Inquiry>();
    const judgements: Judgement[] = [];
    const tryPhases = async (phases: Phase[]): Promise<Judgement> => {
      for (const phase of phases) {
        const week = await this.#throughTheWeek(subject, phase, changed);
        for (const { judgement, inquiry } of week) inquiries.set(judgement.trial, inquiry);
        judgements.push(worstOfWeek(week.map(({ judgement }) => judgement)));
      }
      return worstOf(judgements);
    };
    let judgement = await tryPhases(worstPhases(subject.plan.onset, config.intervals));
    const steps = judgement.status === "pass" ? this.#closeCalls(judgement).flatMap((rule) => this.#stepsOf(rule)) : [];
    if (steps.length > 0)
      judgement = await tryPhases(otherPhases(subject.plan.onset, config.intervals, Math.max(...steps)));
    return { judgement, inquiry: inquiries.get(judgement.trial)! };
  }

  /** A real stack chose its own phases and its time of the week, so there is one trial. */
  examineObserved(subject: Subject, observed: Observed): Promise<Examined> {
    const changed = subject.changed(this.monitoring.config);
    return this.#at(subject, { scrape: 0, evaluation: 0 }, observed.start, () => changed, observed);
  }

  /** The rules with which other phases could turn this pass: they barely kept a time limit, or barely stayed pending. */
  #closeCalls({ rulings, trial }: Judgement): number[] {
    const { config, ruleSet } = this.monitoring;
    const slack = (rule: number): number =>
      this.#stepsOf(rule).reduce((sum, step) => sum + step, config.intervals.scrape);
    const kept = rulings.flatMap(({ margin = Infinity, episodes: [episode] = [] }) =>
      episode && margin <= slack(episode.rule) ? episode.rule : [],
    );
    if (!rulings.some(({ expected }) => /^(quiet|no page)/.test(expected))) return kept;
    const blips = trial.timeline.episodes.filter(
      ({ rule, pendingAt, firedAt, endedAt }) =>
        firedAt === undefined &&
        endedAt !== undefined &&
        ruleSet.rules[rule]!.holdFor - (endedAt - pendingAt) < slack(rule),
    );
    return [...kept, ...blips.map(({ rule }) => rule)];
  }

  /** The interval of each group through which a sample passes on its way to this alert. */
  #stepsOf(index: number): number[] {
    const { config, ruleSet } = this.monitoring;
    const rule = ruleSet.rules[index]!;
    const groups = new Set([rule, ...rulesReadBy(ruleSet, rule)].map(({ group }) => group));
    return [...groups].map(({ interval }) => interval ?? config.intervals.evaluation);
  }

  async #throughTheWeek(subject: Subject, phase: Phase, changed: () => Family[]): Promise<Examined[]> {
    const { calendar, routing } = this.monitoring;
    const { onset, duration } = subject.plan;
    const week: Examined[] = [];
    for (const at of calendar.length > 0 ? calendar : [EPOCH + onset]) {
      week.push(await this.#at(subject, phase, at - onset, changed));
    }
    const periods = routing ? distinctPeriods(routing, EPOCH, duration - onset) : [];
    if (periods.length < 2) return week;
    // Each period of the routes begins as an alert that matters fires: a short one could be over before it did.
    const starts = new Map<number, { examined: Examined; period: string }>();
    for (const examined of week) {
      const { trial, rulings, alerts } = examined.judgement;
      const deciding = [...rulings.map(({ episodes }) => episodes?.[0]), alerts[0]?.episode];
      for (const { firedAt } of deciding.filter((episode) => episode !== undefined)) {
        const into = Math.max(firedAt - trial.start, onset);
        for (const { at, name } of periods) starts.set(at - into, { examined, period: name });
      }
    }
    const named: Examined[] = [];
    for (const [start, { examined, period }] of starts) {
      const moved = calendar.length > 0 ? await this.#at(subject, phase, start, changed) : this.#moved(examined, start);
      moved.judgement.trial.period = period;
      named.push(moved);
    }
    return [...named, ...week];
  }

  async #at(
    subject: Subject,
    phase: Phase,
    start: number,
    changed: () => Family[],
    observed?: Observed,
  ): Promise<Examined> {
    const { config, ruleSet, routing, scope, panels, calendar } = this.monitoring;
    const { plan, seen } = subject;
    const twin = await this.#twinAt(subject.twin, phase, start);
    const run = subject.world === subject.twin ? twin : await this.#evaluate(subject.world, phase, start);
    const trial: Trial = {
      plan,
      start,
      seen,
      timeline: this.#timeline(run, start + plan.duration),
      twin: twin.episodes,
      routed: routing !== undefined,
      outOfScope: scope.outOfScope,
      doubts: doubtsOf({ ruleSet, scope, policy: config }),
      panels: panels.view(plan, start, run.evaluation, twin.evaluation),
      period: calendar.length > 0 ? `${WEEK_TIME.format(start + plan.onset)} UTC` : undefined,
      ...observed,
    };
    const inquiry = { ruleSet, scope, evaluation: run.evaluation, policy: config, routing, changed };
    let judgement = judge(trial, config);
    const silent = judgement.rulings.filter(
      ({ cause }) => cause === "never" || cause === "late" || cause === "uncaused",
    );
    if (silent.length > 0) {
      trial.silences = new Map(
        plan.expect.flatMap((expectation, i) =>
          expectation.kind === "told" && silent.some((ruling) => ruling.expectation === expectation)
            ? [[i, silenceOf(expectation, trial, inquiry)]]
            : [],
        ),
      );
      judgement = judge(trial, config);
    }
    // Such a scenario's flaw is in its set-up, as in agents that read one page, so its twin is no healthy run.
    const isFlawedSetup = plan.disturbances.length === 0 && plan.expect.some(isOfFlaw);
    if (!isFlawedSetup) for (const { rule } of firedDuring(trial.twin, trial)) this.noisy.add(rule);
    for (const { episode } of judgement.alerts) this.exercised.add(episode.rule);
    return { judgement, inquiry };
  }

  /** The same alerts at another time of the week. Only their routes can differ. */
  #moved({ judgement: { trial }, inquiry }: Examined, start: number): Examined {
    const by = start - trial.start;
    const move = (episode: Episode): Episode => movedBy(episode, by);
    const { episodes, failures } = trial.timeline;
    const alerting = { episodes: episodes.map(move), failures: failures.map((one) => ({ ...one, at: one.at + by })) };
    const timeline = this.#timeline(alerting, start + trial.plan.duration);
    const judgement = judge({ ...trial, start, timeline, twin: trial.twin.map(move) }, this.monitoring.config);
    return { judgement, inquiry: { ...inquiry, shift: by } };
  }

  #timeline({ episodes: all, failures }: Alerting, end: number): Timeline {
    const { routing, scope } = this.monitoring;
    // An alert that fires only because we make no series for it must inhibit nothing.
    const episodes = all.filter(({ rule }) => scope.alerts.some(({ index }) => index === rule));
    return { episodes, failures, notifications: routing ? route(routing, episodes, end) : [] };
  }

  async #twinAt(twin: World, phase: Phase, start: number): Promise<Evaluated> {
    const { config, only } = this.monitoring;
    const steps = new Set(only.map(({ group }) => group.interval ?? config.intervals.evaluation));
    const key = [
      start,
      phase.scrape % config.intervals.scrape,
      ...[...steps].map((step) => phase.evaluation % step),
    ].join();
    const known = this.#twins.get(twin) ?? new Map<string, Evaluated>();
    this.#twins.set(twin, known);
    if (!known.has(key)) known.set(key, await this.#evaluate(twin, phase, start));
    return known.get(key)!;
  }

  async #evaluate(world: World, phase: Phase, start: number): Promise<Evaluated> {
    const { config, ruleSet, only, past } = this.monitoring;
    const series = world.series(config, { epoch: start, phase: phase.scrape, past });
    const options = {
      start,
      end: start + world.duration,
      interval: config.intervals.evaluation,
      phase: start + phase.evaluation,
      queryOffset: config.queryOffset,
      externalLabels: config.externalLabels,
      only,
    };
    const evaluation = this.evaluator(ruleSet, series, options);
    const { episodes, failures } = this.backend ? await this.backend(ruleSet, series, options) : evaluation;
    return { episodes: episodes.map((episode) => asSent(episode, config)), failures, evaluation };
  }
}

function isOfFlaw(expectation: Expectation): boolean {
  return expectation.kind === "verdict" && expectation.verdict !== "converged";
}
