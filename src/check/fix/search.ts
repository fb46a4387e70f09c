// Makes the edit that closes the most gaps and does no harm, again and again, until none is left that closes any.

import { groupBy } from "../../base/memo.js";
import { matchReceivers } from "../../prometheus/routing/tree.js";
import { fixedLabels } from "../../prometheus/rules/dependencies.js";
import type { Urgency } from "../../setup/scenario/plan.js";
import { type JudgedAlert, urgencyOf } from "../judge/alerts.js";
import type { Judgement } from "../judge/judge.js";
import type { Monitoring } from "../run/monitoring.js";
import type { RecordedRun } from "../run/recorded-run.js";
import type { Draft } from "./draft.js";
import type { Edit } from "./edit.js";
import { Levels } from "./levels.js";
import { newRulesFor, type Proposal, repairsFor } from "./proposals.js";
import { familiesAtHand, signalsOf } from "./signals.js";
import { failures, isHarmed, passes, type Standing } from "./standing.js";
import type { Gap } from "./suspects.js";
import type { Trials } from "./trials.js";

export interface State {
  draft: Draft;
  standing: Standing;
}

/** An edit that came through every run. */
export interface Step extends State {
  edit: Edit;
  before: Draft;
  closes: string[];
}

/** A repair of a late alert that would do, but for the harm that it does in another scenario. */
export interface Declined {
  edit: Edit;
  mends: string[];
  harms: string;
}

export interface SearchOptions {
  /** The runs whose gaps are to be closed. The other runs of the standing only guard. */
  asked: RecordedRun[];
  /** The same scenario on another seed, and at another size. */
  variants(recorded: RecordedRun): Promise<RecordedRun[]>;
  /** Than the baseline allows. */
  isSlower?(judgement: Judgement): boolean;
  /** Whether edits that came through every run would have done harm on the team's real history. */
  isNoisy?(edits: Edit[], before: Monitoring, after: Monitoring): Promise<boolean>;
  /** Whether another server of the config would lose by it. */
  harmsOthers?(draft: Draft): Promise<boolean>;
  onClosed?(count: number, total: number): void;
}

/** Mending what the team has is better than adding to it, unless that closes far more. */
const REPAIR_BONUS = 1.5;
/** This many proposals of one family may be turned down. */
const TRIES = 3;

export class Search {
  readonly levels: Levels;
  readonly declined: Declined[] = [];
  readonly #scenarios: Map<string, RecordedRun[]>;
  readonly #refusals = new Map<string, number>();
  readonly #refused = new Set<string>();
  readonly #futile = new Set<string>();
  /** The runs that turned an edit down are likely to turn down the next. */
  readonly #strict = new Set<RecordedRun>();

  constructor(
    private readonly start: State,
    private readonly trials: Trials,
    private readonly options: SearchOptions,
  ) {
    const { config } = start.draft.monitoring;
    this.levels = new Levels(config, trials, signalsOf(config, familiesAtHand(start.draft.monitoring)), [
      ...start.standing.keys(),
    ]);
    this.#scenarios = groupBy(options.asked, ({ plan }) => plan.name);
  }

  async run(): Promise<Step[]> {
    const steps: Step[] = [];
    const total = this.openIn(this.start).length;
    for (let more = true; more; ) {
      const before = steps.length;
      for await (const step of this.#round(steps.at(-1) ?? this.start)) {
        steps.push(step);
        // One repair can be what another was waiting for.
        if (step.edit.does.kind !== "new_rule") this.#futile.clear();
        if (step.edit.does.kind !== "new_rule" && !step.edit.alters) {
          this.#refused.clear();
          this.#refusals.clear();
        }
        this.options.onClosed?.(total - this.openIn(step).length, total);
      }
      more = steps.length > before;
    }
    return steps;
  }

  /** The scenarios that fail. One that is only `unknown` has a question to be answered, and no gap. */
  openIn({ standing }: State): string[] {
    return [...this.#scenarios]
      .filter(([, runs]) => runs.some((run) => failures(standing.get(run)!).length > 0))
      .map(([name]) => name);
  }

  gapsIn({ standing }: State): Gap[] {
    return this.options.asked.flatMap((recorded) => {
      const judgement = standing.get(recorded)!;
      return failures(judgement).map((check) => ({ recorded, judgement, check }));
    });
  }

  /** Looking for repairs is costly, so a round goes on with new rules for as long as they are the best. */
  async *#round(start: State): AsyncGenerator<Step> {
    const first = this.gapsIn(start);
    const repairs: Proposal[] = [];
    for await (const repair of repairsFor(first, start, this.trials, this.#futile, this.options.isSlower)) {
      const isWhole = repair.mends.length === first.length && !repair.isTight;
      const step = isWhole && (await this.#closing([repair], start));
      if (step) return yield* step;
      if (!isWhole) repairs.push(repair);
    }
    for (let state = start; ; ) {
      const gaps = this.gapsIn(state);
      const proposals = [...repairs, ...newRulesFor(gaps, this.levels, state.draft.monitoring.routing !== undefined)];
      let steps: Step[] | undefined;
      for (const plan of plansFor(gaps, proposals)) {
        if (state !== start && plan.some(({ isRepair }) => isRepair)) return;
        steps = await this.#closing(plan, state);
        if (steps) break;
      }
      if (!steps) return;
      yield* steps;
      // A repair may lay bare a second slip, which is better mended than covered with a new rule.
      if (steps.some(({ edit }) => edit.does.kind !== "new_rule")) return;
      state = steps.at(-1)!;
    }
  }

  /** The steps of a plan, if together they close something for good, and none does harm. */
  async #closing(plan: Proposal[], start: State): Promise<Step[] | undefined> {
    const steps: Step[] = [];
    for (const { family, editOf, mends } of plan) {
      const state = steps.at(-1) ?? start;
      const edit = editOf(state.draft);
      if (!edit || this.#refused.has(edit.key) || (this.#refusals.get(family) ?? 0) >= TRIES) return undefined;
      const draft = state.draft.with(edit);
      const standing = draft && (await this.#harmless(edit, draft, state, mends));
      if (standing && !(await this.options.harmsOthers?.(draft)))
        steps.push({ edit, before: state.draft, draft, standing, closes: [] });
      else return this.#refuse(family, edit);
    }
    const end = steps.at(-1)!;
    const closed = this.openIn(start).filter((name) =>
      this.#scenarios.get(name)!.every((run) => passes(end.standing.get(run)!)),
    );
    const closes = await this.#lasting(closed, start, end);
    const edits = steps.map(({ edit }) => edit);
    if (closes.length > 0 && !(await this.options.isNoisy?.(edits, start.draft.monitoring, end.draft.monitoring)))
      return steps.map((step) => ({ ...step, closes }));
    return this.#refuse(plan[0]!.family, steps[0]!.edit, plan.length === 1);
  }

  #refuse(family: string, { key }: Edit, isFinal = true): undefined {
    if (isFinal) this.#refused.add(key);
    this.#refusals.set(family, (this.#refusals.get(family) ?? 0) + 1);
  }

  async #harmless(edit: Edit, { monitoring }: Draft, before: State, mends: Gap[]): Promise<Standing | undefined> {
    if (reroutesOthers(before.draft.monitoring, monitoring)) return undefined;
    const standing = new Map<RecordedRun, Judgement>();
    const all = [...before.standing.keys()];
    const isAltered = (run: RecordedRun): boolean =>
      before.standing.get(run)!.record.timeline.alerts.some(({ name }) => edit.alters?.alerts.includes(name));
    const order = new Set([
      ...this.#strict,
      ...all.filter(isAltered),
      ...all.filter(({ plan }) => plan.control),
      ...all,
    ]);
    for (const recorded of order) {
      const judgement = await this.trials.judge(monitoring, recorded);
      if (isHarmed(before.standing.get(recorded)!, judgement)) {
        this.#strict.add(recorded);
        const late = mends.filter(({ check }) => check.cause === "late").map((gap) => gap.recorded.plan.name);
        if (edit.alters && !edit.alters.isRecast && late.length > 0)
          this.declined.push({ edit, mends: [...new Set(late)], harms: recorded.plan.name });
        return undefined;
      }
      standing.set(recorded, judgement);
    }
    return isStillOfUse(edit, this.start.standing, standing)
      ? new Map(all.map((run) => [run, standing.get(run)!]))
      : undefined;
  }

  /** Those that also pass as their variants. None, if a control that the edits stirred isn't quiet on another seed. */
  async #lasting(closed: string[], start: State, end: State): Promise<string[]> {
    if (closed.length === 0) return [];
    const { trials, options } = this;
    const pendingIn = ({ standing }: State, run: RecordedRun): number =>
      standing.get(run)!.record.timeline.alerts.length;
    const stirred = [...end.standing.keys()].filter(
      (run) => run.plan.control && pendingIn(end, run) > pendingIn(start, run),
    );
    const pending = closed.map((name) => [name, options.variants(this.#scenarios.get(name)!.at(-1)!)] as const);
    for (const variant of (await Promise.all(stirred.map(options.variants))).flat()) {
      const after = await trials.judge(end.draft.monitoring, variant);
      if (!passes(after) && isHarmed(await trials.judge(start.draft.monitoring, variant), after)) return [];
    }
    const lasting: string[] = [];
    for (const [name, variants] of pending) {
      const judgements = await Promise.all(
        (await variants).map((variant) => trials.judge(end.draft.monitoring, variant)),
      );
      if (judgements.every(passes)) lasting.push(name);
    }
    return lasting;
  }
}

const idOf = ({ recorded: { plan }, check }: Gap): string => `${plan.name} ${plan.protocol} ${check.expected}`;

/** Single edits, by how many scenarios they close. Then pairs, for a scenario that needs two. */
function* plansFor(gaps: Gap[], proposals: Proposal[]): Generator<Proposal[]> {
  const scenarios = [...groupBy(gaps, ({ recorded }) => recorded.plan.name).values()].map((some) => some.map(idOf));
  const ranked = proposals
    .map((proposal) => {
      const mends = new Set(proposal.mends.map(idOf));
      const closes = scenarios.filter((ids) => ids.every((id) => mends.has(id))).length;
      const helps = scenarios.filter((ids) => ids.some((id) => mends.has(id))).length;
      return { proposal, mends, closes, helps, worth: closes * (proposal.isRepair ? REPAIR_BONUS : 1) };
    })
    .sort(
      (a, b) => b.worth - a.worth || Number(!!a.proposal.isTight) - Number(!!b.proposal.isTight) || b.helps - a.helps,
    );
  for (const { proposal, closes } of ranked) if (closes > 0) yield [proposal];
  for (const ids of scenarios) {
    const partial = ranked.filter(({ mends }) => ids.some((id) => mends.has(id)) && !ids.every((id) => mends.has(id)));
    for (const one of partial) {
      const others = partial.filter(
        ({ proposal, mends }) => !proposal.isRepair && ids.every((id) => one.mends.has(id) || mends.has(id)),
      );
      for (const other of others.slice(0, TRIES)) yield [one.proposal, other.proposal];
    }
  }
}

/**
 * Quiet is easily had from an alert that can't fire. So one that told someone of a fault must still be able to, with
 * the same urgency, whatever has been added since. One that was recast must prove its use.
 */
function isStillOfUse({ alters }: Edit, first: Standing, after: Standing): boolean {
  if (!alters) return true;
  const firedIn = (standing: Standing, name: string): JudgedAlert[] =>
    [...standing].flatMap(([{ plan }, { alerts }]) =>
      plan.control ? [] : alerts.filter(({ interval }) => interval.name === name),
    );
  const toldBy = (standing: Standing, name: string): Urgency[] =>
    [...standing.values()].flatMap(({ checks }) =>
      checks.flatMap(({ expectation, reason, alerts }) =>
        expectation?.kind === "told" && reason.kind === "arrived" && alerts![0]!.name === name
          ? expectation.urgency
          : [],
      ),
    );
  const isKept = (name: string): boolean => {
    const caused = firedIn(after, name).filter(({ alsoFired }) => !alsoFired);
    return (
      (caused.length > 0 || firedIn(first, name).length === 0) &&
      toldBy(first, name).every((urgency) => caused.some((alert) => alert.urgency === urgency))
    );
  };
  return (
    alters.alerts.every(isKept) && (!alters.isRecast || alters.alerts.some((name) => toldBy(after, name).length > 0))
  );
}

/** No run shows what becomes of alerts that no fault sets off, so alerts may move only to where their urgency belongs. */
export function reroutesOthers(before: Monitoring, after: Monitoring): boolean {
  const { config, ruleSet } = before;
  if (!before.routing || !after.routing) return false;
  return ruleSet.rules.some((rule) => {
    if (rule.kind !== "alert") return false;
    const labels = { ...config.externalLabels, ...config.metrics.target, ...fixedLabels(rule) };
    const [old, now] = [before, after].map(({ routing }) => matchReceivers(routing!, labels)) as [string[], string[]];
    const urgency = urgencyOf(labels, config);
    const ours = [config.page, config.ticket].flatMap(({ receiver }) => Object.values(receiver));
    const right = urgency ? Object.values(config[urgency].receiver) : [];
    const isRight = now.some((name) => right.includes(name));
    return (
      old.some(
        (name) => !now.includes(name) && !(isRight && (ours.includes(name) || name === before.routing!.root.receiver)),
      ) || now.some((name) => !old.includes(name) && !right.includes(name))
    );
  });
}
