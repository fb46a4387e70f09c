import { spend } from "../effort.js";
import { type Answer, asserted, denied, rangeOf } from "./answer.js";
import { samplesOf } from "./formats.js";
import { all, type Formula } from "./formula.js";
import { holds } from "./holds.js";
import { shortestWord } from "./language.js";

export function solveString(facts: Formula[]): Answer {
  const { min, max } = rangeOf(facts);
  if (min > max) return "none";
  spend(min / 16);
  const whole = all(facts);
  const excluded = denied(facts, "enum").flatMap(({ values }) => values.filter((value) => typeof value === "string"));
  // Only ordinary values of a format are tried. An exotic one would make a breaking change of every pattern that
  // merely spells the format out.
  const formats = asserted(facts, "format").flatMap(({ text }) => samplesOf(text, min));
  const plain = ["example", `example${excluded.length + 1}`].map((word) => word.padEnd(min, "a").slice(0, max));
  const value = (formats.length > 0 ? formats : plain).find((candidate) => holds(whole, candidate));
  if (value !== undefined) return { value };
  return shortestWord({
    matching: asserted(facts, "pattern").map(({ text }) => text),
    missing: denied(facts, "pattern").map(({ text }) => text),
    excluded,
    min,
    max,
  });
}
