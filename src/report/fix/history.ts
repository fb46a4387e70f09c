// What `fix` says of the edits that it tried on real history.

import { counted } from "../../base/counted.js";
import { lengthOf, type Period } from "../../base/period.js";
import { listed } from "../../base/words.js";
import type { EditEffect } from "../../check/backtest/noise.js";
import type { Edit } from "../../check/fix/edit.js";
import { describeBlindSpot, howLong, when } from "../backtest/words.js";
import { describeEdit } from "./words.js";

export interface TriedOnHistory extends EditEffect {
  edits: Edit[];
}

const MOST_REFUSALS = 5;

export function historyNotes(trials: TriedOnHistory[], period: Period, zone: string): string[] {
  const span = `${howLong(lengthOf(period))} of history`;
  const nameOf = ({ edits }: TriedOnHistory): string =>
    edits.map(({ does }) => describeEdit(does).replace(/^./, (first) => first.toLowerCase())).join(", and ");
  const added = ({ added }: EditEffect): string => {
    const times = added.map(({ at }) => when(at, zone));
    return `${counted(times.length, "more notification")}, on ${listed(times, 3)}`;
  };
  const blindness = ({ blindSpots }: EditEffect): string => describeBlindSpot(blindSpots[0]!, zone).message;
  const harmOf = (trial: EditEffect): string => {
    const { harm, firing } = trial;
    if (harm === "untried") return blindness(trial);
    if (typeof harm === "object") return `It would no longer have caught ${harm.incident}`;
    const deeds = {
      often: `sent ${added(trial)}`,
      echoes: "sent too many notifications about trouble that was already reported",
      long: `fired for ${howLong(firing)} more`,
      budget: "gone over the budget",
    };
    return `In ${span} it would have ${deeds[harm!]}`;
  };
  const [refused, kept] = [trials.filter(({ harm }) => harm), trials.filter(({ harm }) => !harm)];
  const notes = [
    ...refused.slice(0, MOST_REFUSALS).map((trial) => `Tried, and turned down: ${nameOf(trial)}. ${harmOf(trial)}.`),
    ...(refused.some(({ harm }) => harm === "often" || harm === "long")
      ? ["If those were real incidents, list them under `backtest.incidents`, and they won't count as noise."]
      : []),
    ...kept.map((trial) =>
      trial.blindSpots.length > 0
        ? `Not tried on the whole history: ${nameOf(trial)}. ${blindness(trial)}.`
        : `In ${span}, ${trial.added.length > 0 ? added(trial) : "no more notifications"}: ${nameOf(trial)}.`,
    ),
  ];
  return [...new Set(notes)];
}
