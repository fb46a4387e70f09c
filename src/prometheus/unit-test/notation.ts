// promtool's notation for a series and its values: `up{job="a"} 1 1 _x3 0+5x10 stale`.
import { PromqlError } from "../promql/error.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";
import { readNumber, readString } from "../promql/syntax/literals.js";

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|${"`[^`]*`"}`;
const HEAD = /\s*([a-zA-Z_:][\w:]*)?(\s*\{(?!\{)\s*)?/y;
const PAIR = new RegExp(String.raw`(?:([a-zA-Z_]\w*)|(${STRING}))\s*(?:=\s*(${STRING})\s*)?(?:,\s*|(?=\}))`, "y");

const NUMBER = String.raw`(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?:[iI][nN][fF]|[nN][aA][nN])\b`;
const RUN = new RegExp(String.raw`^(?:(_)|(stale\b)|([-+]?)(${NUMBER}))(?:(?<!_)([-+])(${NUMBER})(?=x))?(?:x(\d+))?$`);

/** `count` steps: of nothing, of a staleness marker, or of values that begin at `first` and grow `by`. */
export type ValueRun = { count: number } & ({ kind: "gap" | "stale" } | { kind: "values"; first: number; by: number });

/** The labels at the start of the text, empty ones included, and where they end. Throws a PromqlError. */
export function readMetric(text: string, major: PrometheusMajor): { labels: Labels; end: number } {
  HEAD.lastIndex = 0;
  const [head, name, brace] = HEAD.exec(text)!;
  const pairs = new Map<string, string>();
  let end = head.length;
  while (brace && text[end] !== "}") {
    PAIR.lastIndex = end;
    const [pair = "", bare, quoted, value] = PAIR.exec(text) ?? [];
    const span = { from: end, to: end + Math.max(1, pair.length) };
    if (!pair || (bare && !value) || (quoted && major === 2)) throw new PromqlError('expected name="value" or }', span);
    const first = bare ?? readString(quoted!, span);
    const [label, content] = value ? [first, readString(value, span)] : ["__name__", first];
    if (pairs.has(label)) throw new PromqlError(`the label ${label} is given twice`, span, "Remove one.");
    pairs.set(label, content);
    end += pair.length;
  }
  if (name) pairs.set("__name__", name);
  return { labels: Object.fromEntries(pairs), end: brace ? end + 1 : end };
}

/** The values from `start` to the end of the text. Throws a PromqlError. */
export function readRuns(text: string, start: number, major: PrometheusMajor): ValueRun[] {
  return [...text.slice(start).matchAll(/\S+/g)].flatMap(({ 0: word, index }): ValueRun | ValueRun[] => {
    const span = { from: start + index, to: start + index + word.length };
    if (word.startsWith("{{"))
      throw new PromqlError("native histograms are not supported", span, "Run this file with promtool.");
    const match = index > 0 && RUN.exec(word);
    if (!match)
      throw new PromqlError(
        `"${word}" is not a value`,
        span,
        "Write a number, _, stale, or a run such as 1x10, 0+5x10 or _x10.",
      );
    const [, gap, stale, sign, first, direction, by = "0", times] = match;
    if (gap) return { kind: "gap", count: Number(times ?? 1) };
    const count = Number(times ?? 0);
    if (stale)
      return [
        { kind: "stale", count: 1 },
        { kind: "values", count, first: Number.NaN, by: 0 },
      ];
    const signed = (mark: string | undefined, digits: string): number =>
      (mark === "-" ? -1 : 1) * readNumber(digits, span, major);
    // Adding -0 leaves every value as it is, even -0.
    return { kind: "values", count: count + 1, first: signed(sign, first!), by: signed(direction ?? "-", by) };
  });
}
