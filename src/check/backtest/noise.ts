// Whether an edit would have done harm on real history.

import { DAY } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { lengthOf, overlap, totalLength, uncovered } from "../../base/period.js";
import { URGENCIES } from "../judge/alerts.js";
import { judgeBudgets } from "./budget.js";
import { judgeIncident, spanOf } from "./incident.js";
import { type Message, newsOf, newsOnlyIn, type Outcome } from "./outcome.js";
import type { BlindSpot, ReplayedAlert } from "./replay.js";
import { whileFiring } from "./tally.js";

/** An edit may add one unexplained notification a week, which may be of a real fault that went unnoticed. */
const WEEK = 7 * DAY;
/** The share of the period that an edit may add to a rule's firing. One that never stops has no pages to count. */
const LONGEST_SHARE = 0.02;
/** Notifications of trouble that was reported anyway may grow by this many times the allowance for new ones. */
const ECHOES = 3;

export interface EditEffect {
  /** Why the edit is turned down, if it is. `untried`: the history has nothing to try it on. */
  harm: "often" | "echoes" | "long" | "budget" | "untried" | { incident: string } | undefined;
  /** The pages and tickets that the edit adds where there were none before, outside any listed incident. */
  added: Message[];
  /** For how much longer the worst rule would have fired. */
  firing: number;
  /** What keeps it from being tried on the whole period. */
  blindSpots: BlindSpot[];
}

/** `changed` names the alerts that the edit changes. It is empty for an edit to the routes. */
export function judgeNoise(before: Outcome, after: Outcome, changed: string[]): EditEffect {
  const { config } = before.version;
  const { period } = after.replay;
  const { incidents = [], budget = [] } = config.backtest ?? {};
  const isUnexplained = ({ firedAt }: ReplayedAlert): boolean =>
    !incidents.some((incident) => overlap({ from: firedAt, to: firedAt }, spanOf(incident, config)));
  const unexplained = (messages: Message[]): Message[] => messages.filter(({ news }) => news.some(isUnexplained));
  const added = unexplained(URGENCIES.flatMap((urgency) => newsOnlyIn(after, before, urgency, config)));
  const countIn = (outcome: Outcome): number => unexplained(URGENCIES.flatMap((one) => newsOf(outcome, one))).length;
  const allowed = Math.max(1, Math.floor(lengthOf(period) / WEEK));

  const firingIn = ({ alerts, heard }: Outcome): Map<string, number> => {
    const told = groupBy(
      alerts.filter((alert) => heard.has(alert) && isUnexplained(alert)),
      ({ name }) => name,
    );
    return new Map([...told].map(([name, own]) => [name, totalLength(own.map((alert) => whileFiring(alert, period)))]));
  };
  const fired = firingIn(before);
  const firing = Math.max(0, ...[...firingIn(after)].map(([name, length]) => length - (fired.get(name) ?? 0)));

  const isCaught = (outcome: Outcome) => (one: (typeof incidents)[number]) =>
    judgeIncident(one, outcome, config).status === "pass";
  const lost = incidents.filter(isCaught(before)).find((one) => !isCaught(after)(one));
  const spent = judgeBudgets(budget, before);
  const blindSpots = after.replay.blindSpots.filter(
    ({ alerts }) => !alerts || changed.length === 0 || alerts.some((name) => changed.includes(name)),
  );
  const harms: [boolean, EditEffect["harm"]][] = [
    [lost !== undefined, lost && { incident: lost.name }],
    [added.length > allowed, "often"],
    [countIn(after) - countIn(before) > ECHOES * allowed, "echoes"],
    [firing > LONGEST_SHARE * lengthOf(period), "long"],
    [judgeBudgets(budget, after).some(({ count, most }, i) => count > Math.max(most, spent[i]!.count)), "budget"],
    [changed.length > 0 && uncovered(period, blindSpots).length === 0, "untried"],
  ];
  return { harm: harms.find(([applies]) => applies)?.[1], added, firing, blindSpots };
}
