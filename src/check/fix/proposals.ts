// The edits that look as if they would close gaps. Each has been tried only where it should help.

import { MINUTE } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import type { AlertExpectation } from "../../setup/scenario/plan.js";
import type { Judgement } from "../judge/judge.js";
import type { Draft } from "./draft.js";
import type { Edit } from "./edit.js";
import type { Levels, Setting } from "./levels.js";
import { newRule } from "./new-rule.js";
import { isHarmed, isMended, type Standing, stackProblemOf } from "./standing.js";
import { type Gap, suspectsOf } from "./suspects.js";
import type { Trials } from "./trials.js";

export interface Proposal {
  /** Proposals that are alike tend to be turned down alike. */
  family: string;
  /** The edit, for the files as they now are. */
  editOf(draft: Draft): Edit | undefined;
  isRepair: boolean;
  mends: Gap[];
  /** It meets some deadline with less than a minute to spare, or is slower than the baseline allows. */
  isTight?: boolean;
}

/** A repair goes on to all its suspect's gaps only if it mends one of this many. */
const SAMPLE = 3;

/** Repairs, the likeliest first. `futile` remembers which were of no help in which run. */
export async function* repairsFor(
  gaps: Gap[],
  { draft, standing }: { draft: Draft; standing: Standing },
  trials: Trials,
  futile: Set<string>,
  isSlower?: (judgement: Judgement) => boolean,
): AsyncGenerator<Proposal> {
  const blamed = gaps.flatMap((gap) => suspectsOf(gap, draft, trials).map((suspect) => ({ gap, suspect })));
  const weightOf = (all: typeof blamed): number => all.reduce((sum, { suspect }) => sum + suspect.weight, 0);
  const suspects = [...groupBy(blamed, ({ suspect }) => suspect.id).values()]
    .map((all) => all.toSorted((a, b) => b.suspect.weight - a.suspect.weight))
    .sort((a, b) => weightOf(b) - weightOf(a));
  const seen = new Set<string>();
  const working = new Set(
    [...standing.values()].flatMap(({ alerts }) =>
      alerts.filter(({ alsoFired }) => !alsoFired).map(({ interval }) => interval.name),
    ),
  );
  for (const all of suspects) {
    const own = [...new Set(all.map(({ gap }) => gap))];
    const distinct = own.filter(
      (gap, i) => own.findIndex((one) => one.recorded.plan.name === gap.recorded.plan.name) === i,
    );
    const sample = distinct.filter((_, i) => i % Math.ceil(distinct.length / SAMPLE) === 0);
    const { suspect } = all[0]!;
    // That a rule which catches other faults misses this one is no sign of a slip in it.
    const isMerelyMissed = own.every(
      ({ check: { expectation, cause } }) =>
        expectation?.kind === "told" && !expectation.alert && (cause === "never" || cause === "late"),
    );
    const edits = suspect
      .edits()
      .filter(
        ({ alters }) => !(isMerelyMissed && alters?.assumesSlip && alters.alerts.some((name) => working.has(name))),
      );
    for (const edit of edits) {
      const idIn = ({ recorded: { plan }, check }: Gap): string => `${edit.key} ${plan.name} ${check.expected}`;
      const untried = sample.filter((gap) => !futile.has(idIn(gap)));
      if (seen.has(edit.key) || untried.length === 0) continue;
      seen.add(edit.key);
      const monitoring = draft.preview(edit);
      if (!monitoring) continue;
      let [isTight, isHarmful, isStirred] = [false, false, false];
      const mended = async (some: Gap[]): Promise<Gap[]> => {
        const found: Gap[] = [];
        for (const [recorded, same] of groupBy(some, (gap) => gap.recorded)) {
          const after = await trials.judge(monitoring, recorded);
          isHarmful ||= isHarmed(same[0]!.judgement, after);
          if (isHarmful) break;
          found.push(...same.filter(({ check }) => isMended(check, after)));
          const isPendingIn = ({ record }: Judgement): boolean =>
            record.timeline.alerts.some(({ name }) => edit.alters?.alerts.includes(name));
          isStirred ||= isPendingIn(after) && !isPendingIn(same[0]!.judgement);
          isTight ||= after.checks.some(({ margin = Infinity }) => margin < MINUTE) || Boolean(isSlower?.(after));
        }
        return found;
      };
      const isFutile = (await mended(untried)).length === 0;
      if (isFutile && isStirred && !isHarmful) edits.push(...(edit.sooner?.() ?? []));
      if (isFutile || isHarmful) {
        for (const gap of untried) futile.add(idIn(gap));
        continue;
      }
      edits.push(...(edit.calmer?.() ?? []));
      // A route serves many alerts, so it may mend the like gaps of other suspects.
      const isAkin = (gap: Gap): boolean =>
        own.some(
          ({ recorded, check }) => recorded === gap.recorded || (!edit.alters && check.cause === gap.check.cause),
        );
      const mends = await mended(gaps.filter(isAkin));
      // Places move with each edit, so on a later draft it has to be found again.
      const editOf = (now: Draft): Edit | undefined => (now === draft ? edit : undefined);
      if (!isHarmful) yield { family: edit.key, editOf, isRepair: true, mends, isTight };
    }
  }
}

type Catching<M> = Setting & { catches: M[] };

/** One ticket serves for calls that fail and for calls that are slow, as nobody acts on either at once. */
function degraded<M>(settings: Catching<M>[]): Catching<M>[] {
  const alike = groupBy(
    settings.filter(({ signal }) => signal.subject && !signal.condition),
    ({ signal, holdFor }) => `${signal.subject} ${holdFor}`,
  );
  return [...alike.values()].flatMap((some) => {
    const best = some.toSorted((a, b) => b.catches.length - a.catches.length);
    const [failing, slow] = [best.find(({ signal }) => !signal.isTiming), best.find(({ signal }) => signal.isTiming)];
    if (!failing || !slow) return [];
    const [name, words] = slow.signal.subject!;
    const value = [failing, slow].map(({ signal, threshold }) => `${signal.value} > ${threshold}`).join("\nor\n");
    const signal = {
      value,
      name: `${name}Degraded`,
      summary: `Many ${words} fail, or they are slow`,
      assumesBuckets: slow.signal.assumesBuckets,
    };
    return {
      signal,
      threshold: undefined,
      holdFor: slow.holdFor,
      catches: [...new Set([...failing.catches, ...slow.catches])],
    };
  });
}

/** Two ways to tell that the same calls fail are one alert, or one fault would page twice. */
function failingEitherWay<M>(settings: Catching<M>[]): Catching<M>[] {
  const alike = groupBy(
    settings.filter(({ signal }) => signal.subject && !signal.isTiming),
    ({ signal, holdFor }) => `${signal.subject} ${holdFor}`,
  );
  return [...alike.values()].flatMap((some) => {
    const [plain, guarded] = [false, true].map((has) => some.filter(({ signal }) => Boolean(signal.condition) === has));
    const [best] = plain!
      .flatMap((one) =>
        guarded!.map((other) => ({ one, other, catches: [...new Set([...one.catches, ...other.catches])] })),
      )
      .sort((a, b) => b.catches.length - a.catches.length);
    if (!best || some.some(({ catches }) => catches.length >= best.catches.length)) return [];
    const { one, other, catches } = best;
    const value = `${one.signal.value} > ${one.threshold}\nor\n${other.signal.value}`;
    const { summary } = other.signal;
    const signal = {
      ...other.signal,
      value,
      name: `${one.signal.subject![0]}Failing`,
      summary: summary.replace(/, on more.*/, ""),
    };
    return { ...other, signal, catches };
  });
}

export function newRulesFor(gaps: Gap[], levels: Levels, isRouted: boolean): Proposal[] {
  const misses = gaps.flatMap((gap) => {
    const { expectation } = gap.check;
    const isOpen = expectation?.kind === "told" && !expectation.alert && !stackProblemOf(gap.check);
    return isOpen ? { gap, recorded: gap.recorded, told: expectation as AlertExpectation } : [];
  });
  // Where both owners are told in one place, or the chain ends at the rule, one alert serves both.
  const ownerOf = ({ told }: (typeof misses)[number]) =>
    isRouted && levels.areApart(told.urgency) ? told.owner : "service";
  return [...groupBy(misses, (miss) => `${miss.told.urgency} ${ownerOf(miss)}`).values()].flatMap((some) => {
    const audience = { urgency: some[0]!.told.urgency, owner: ownerOf(some[0]!) };
    const settings = levels.settings(audience, some, isRouted);
    return [...settings, ...(audience.urgency === "ticket" ? degraded(settings) : failingEitherWay(settings))].map(
      (setting) => ({
        family: JSON.stringify([audience, setting.signal.value, setting.signal.condition]),
        editOf: (draft: Draft) => newRule(setting, audience, draft),
        isRepair: false,
        mends: setting.catches.map(({ gap }) => gap),
      }),
    );
  });
}
