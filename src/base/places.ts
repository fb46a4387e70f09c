import { countUpTo } from "./count-up-to.js";
import type { Place } from "./problem.js";

/** Turns offsets in a text into places. The lines are found once, when the first place is asked for. */
export function placesIn(file: string, text: string): (span: { from: number; to: number }) => Place {
  let lineStarts: Float64Array | undefined;
  return ({ from, to }) => {
    lineStarts ??= Float64Array.from(`\n${text}`.matchAll(/\n|\r(?!\n)/g), ({ index }) => index);
    const line = countUpTo(lineStarts, from);
    const length = Math.max(1, text.slice(from, to).search(/[\r\n]|$/));
    return { file, line, column: from - lineStarts[line - 1]! + 1, length };
  };
}
