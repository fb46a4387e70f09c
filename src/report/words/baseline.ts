import { roughly } from "../../base/words.js";
import type { BaselineComparison } from "../../check/result/baseline.js";
import { ANYONE } from "../../check/result/baseline.js";
import type { BaselineNote, ScenarioResult } from "../result.js";
export function baselineNote(comparison: BaselineComparison, result: ScenarioResult): BaselineNote {
  return { state: comparison.state, message: baselineMessage(comparison, result), place: comparison.place };
}

function baselineMessage(comparison: BaselineComparison, { expectations }: ScenarioResult): string {
  switch (comparison.state) {
    case "known":
      return comparison.reason;
    case "closed":
      return "this gap is closed: take it out of the baseline";
    case "expired":
      return `this gap was accepted only until ${comparison.expires}: ${comparison.reason}`;
    case "worse":
      return `the baseline doesn't know of this: ${expectations[comparison.check]!.message}`;
    case "slower": {
      const { expected, now, was } = comparison;
      const pace = now === Infinity ? "never comes" : `takes ${roughly(now)}`;
      return `${expected === ANYONE ? "word to anyone" : expected} ${pace}, where the baseline has ${roughly(was)}`;
    }
  }
}
