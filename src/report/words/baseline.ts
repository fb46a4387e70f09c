import { listed, roughly } from "../../base/words.js";
import type { BaselineComparison, Past } from "../../check/result/baseline.js";
import { ANYONE } from "../../check/result/baseline.js";
import type { BaselineNote, ScenarioResult } from "../result.js";

/** What a scenario used to do. */
export function regressionNote({ place, times, unmet }: Past): ScenarioResult["regression"] {
  const told = Object.entries(times).map(
    ([expected, was]) => `${expected === ANYONE ? "a notification to anyone" : expected} in ${roughly(was)}`,
  );
  const broken = Object.entries(unmet ?? {}).map(([expected, link]) =>
    link === "unknown" ? `${expected} unknown` : `${expected} broken at the ${link}`,
  );
  const gap = unmet ? [`a known gap${broken.length > 0 ? `, with ${listed(broken)}` : ""}`] : [];
  return { place, message: [...gap, ...told].join("; ") || "no gap in the baseline" };
}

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
      return `${expected === ANYONE ? "a notification to anyone" : expected} ${pace}, where the baseline has ${roughly(was)}`;
    }
  }
}
