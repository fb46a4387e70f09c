// The edits that look as if they would close gaps. Each has been tried only where it should help.

import { MINUTE } from "../../base/duration.js";
import { groupBy } from "../../prometheus/promql/memo.js";
import type { AlertExpectation } from "../../setup/scenario/plan.js";
import type { Cause } from "../judge/check-result.js";
import type { Draft } from "./draft.js";
import type { Edit } from "./edit.js";
import type { Levels } from "./levels.js";
import { newRule } from "./new-rule.js";
import { isHarmed, isMended } from "./standing.js";
import { type Gap, suspectsOf } from "./suspects.js";
import type { Trials } from "./trials.js";

export interface Proposal {
  /** Proposals that are alike tend to be turned down alike. */
  family: string;
  /** The edit, for the files as they now are. */
  editOf(draft: Draft): Edit | undefined;
  isRepair: boolean;
  mends: Gap[];
  /** It meets some deadline with less than a minute to spare. */
  isTight?: boolean;
}

/** A repair goes on to all its suspect's gaps only if it mends one of this many. */
const SAMPLE = 3;

/** Repairs, the likeliest first. */
export async function* repairsFor(gaps: Gap[], draft: Draft, trials: Trials): AsyncGenerator<Proposal> {
  const blamed = gaps.flatMap((gap) => suspectsOf(gap, draft, trials).map((suspect) => ({ gap, suspect })));
  const weightOf = (all: typeof blamed): number => all.reduce((sum, { suspect }) => sum + suspect.weight, 0);
  const suspects = [...groupBy(blamed, ({ suspect }) => suspect.id).values()]
    .map((all) => all.toSorted((a, b) => b.suspect.weight - a.suspect.weight))
    .sort((a, b) => weightOf(b) - weightOf(a));
  const seen = new Set<string>();
  for (const all of suspects) {
    const own = [...new Set(all.map(({ gap }) => gap))];
    const distinct = own.filter(
      (gap, i) => own.findIndex((one) => one.recorded.plan.name === gap.recorded.plan.name) === i,
    );
    const sample = distinct.filter((_, i) => i % Math.ceil(distinct.length / SAMPLE) === 0);
    const { suspect } = all[0]!;
    for (const edit of suspect.edits()) {
      if (seen.has(edit.key)) continue;
      seen.add(edit.key);
      const monitoring = draft.preview(edit);
      if (!monitoring) continue;
      let [isTight, isHarmful] = [false, false];
      const mended = async (some: Gap[]): Promise<Gap[]> => {
        const found: Gap[] = [];
        for (const [recorded, same] of groupBy(some, (gap) => gap.recorded)) {
          const after = await trials.judge(monitoring, recorded);
          isHarmful ||= isHarmed(same[0]!.judgement, after);
          if (isHarmful) break;
          found.push(...same.filter(({ check }) => isMended(check, after)));
          isTight ||= after.checks.some(({ margin = Infinity }) => margin < MINUTE);
        }
        return found;
      };
      if ((await mended(sample)).length === 0 || isHarmful) continue;
      const mends = await mended([
        ...own,
        ...gaps.filter((gap) => !own.includes(gap) && own.some(({ recorded }) => recorded === gap.recorded)),
      ]);
      // Places move with each edit, so on a later draft it has to be found again.
      const editOf = (now: Draft): Edit | undefined => (now === draft ? edit : undefined);
      if (!isHarmful) yield { family: edit.key, editOf, isRepair: true, mends, isTight };
    }
  }
}

/** An alert that fired may still be the wrong one, or too slow on its way. */
const NO_RULE_HELPS: (Cause | undefined)[] = ["unscraped", "unloaded", "unsent", "undelivered", "unmeasured"];

export function newRulesFor(gaps: Gap[], levels: Levels, isRouted: boolean): Proposal[] {
  const misses = gaps.flatMap((gap) => {
    const { expectation, cause } = gap.check;
    const isOpen = expectation?.kind === "told" && !expectation.alert && !NO_RULE_HELPS.includes(cause);
    return isOpen ? { gap, recorded: gap.recorded, told: expectation as AlertExpectation } : [];
  });
  // Where both owners are told in one place, or the chain ends at the rule, one alert serves both.
  const ownerOf = ({ told }: (typeof misses)[number]) =>
    isRouted && levels.areApart(told.urgency) ? told.owner : "service";
  return [...groupBy(misses, (miss) => `${miss.told.urgency} ${ownerOf(miss)}`).values()].flatMap((some) => {
    const audience = { urgency: some[0]!.told.urgency, owner: ownerOf(some[0]!) };
    return levels.settings(audience, some, isRouted).map((setting) => ({
      family: JSON.stringify([audience, setting.signal.value]),
      editOf: (draft: Draft) => newRule(setting, audience, draft),
      isRepair: false,
      mends: setting.catches.map(({ gap }) => gap),
    }));
  });
}
