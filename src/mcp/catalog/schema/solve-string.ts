import { spend } from "../effort.js";
import { asserted, denied, integerRange, type Solution } from "./answer.js";
import { formatPatterns, formatSamples } from "./formats.js";
import { all, type Formula } from "./formula.js";
import { holds } from "./holds.js";
import { shortestWord } from "./language.js";

export function solveString(facts: Formula[]): Solution {
  const { min, max } = integerRange(facts);
  if (min > max) return "none";
  spend(min / 16);
  const whole = all(facts);
  const excluded = denied(facts, "enum").flatMap(({ values }) => values.filter((value) => typeof value === "string"));
  // Only ordinary values of a format are tried. An exotic one would make a breaking change of every pattern that
  // merely spells the format out.
  const formats = asserted(facts, "format").map(({ text }) => text);
  const plain = ["example", `example${excluded.length + 1}`].map((word) => word.padEnd(min, "a").slice(0, max));
  const samples = formats.length > 0 ? formats.flatMap((format) => formatSamples(format, min)) : plain;
  const value = samples.find((candidate) => holds(whole, candidate));
  if (value !== undefined) return { value };
  const matching = asserted(facts, "pattern").map(({ text }) => text);
  const words = { matching, missing: denied(facts, "pattern").map(({ text }) => text), excluded, min, max };
  const answer = shortestWord(words);
  const shapes = matching.length > 0 ? formatPatterns(formats) : [];
  if (typeof answer === "string" || shapes.length === 0 || holds(whole, answer.value)) return answer;
  const shaped = shortestWord({ ...words, matching: [...matching, ...shapes] });
  return shaped === "none" ? "unknown" : shaped;
}
