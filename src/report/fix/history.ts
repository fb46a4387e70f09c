// What `fix` says of the edits that it tried on real history.

import { counted } from "../../base/counted.js";
import { lengthOf, type Period } from "../../base/period.js";
import { listed } from "../../base/words.js";
import type { Edit } from "../../check/fix/edit.js";
import type { Trial } from "../../real/backtest/noise.js";
import { describeBlindSpot, howLong, when } from "../backtest/words.js";
import { describeEdit } from "./words.js";

export interface TriedOnHistory extends Trial {
  edits: Edit[];
}

const MOST_REFUSALS = 5;

export function historyNotes(trials: TriedOnHistory[], period: Period, zone: string): string[] {
  const span = `${howLong(lengthOf(period))} of history`;
  const nameOf = ({ edits }: TriedOnHistory): string =>
    edits.map(({ does }) => describeEdit(does).replace(/^./, (first) => first.toLowerCase())).join(", and ");
  const added = ({ added }: Trial): string =>
    `${counted(added.length, "more notification")}, on ${listed(
      added.map(({ at }) => when(at, zone)),
      3,
    )}`;
  const harmOf = (trial: Trial): string => {
    const { harm, firing } = trial;
    if (typeof harm === "object") return `no longer have caught ${harm.incident}`;
    if (harm === "long") return `have fired for ${howLong(firing)} more`;
    if (harm === "budget") return "have gone over the budget";
    return trial.added.length > 1 ? `have sent ${added(trial)}` : "have told again and again of what was known";
  };
  const [refused, kept] = [trials.filter(({ harm }) => harm), trials.filter(({ harm }) => !harm)];
  const notes = [
    ...refused
      .slice(0, MOST_REFUSALS)
      .map((trial) => `Tried, and turned down: ${nameOf(trial)}. In ${span} it would ${harmOf(trial)}.`),
    ...(refused.length > 0
      ? ["If those were real incidents, list them under `backtest.incidents`, and they won't count as noise."]
      : []),
    ...kept.map((trial) => {
      const [spot] = trial.blindSpots;
      if (spot) return `Not tried on the whole history: ${nameOf(trial)}. ${describeBlindSpot(spot, zone).message}.`;
      return `In ${span}, ${trial.added.length > 0 ? added(trial) : "no more notifications"}: ${nameOf(trial)}.`;
    }),
  ];
  return [...new Set(notes)];
}
