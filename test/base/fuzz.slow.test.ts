// Every reader, and so each small parser behind it: matchers, time intervals, series notation, durations and places.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../src/base/problem.js";
import { folderWith } from "../support/cli.js";
import { KINDS, NEIGHBOURS } from "./kinds.js";

const PIECES = [
  ..."{}[]\"':,-#&*!|>=~\\\n\t x_+.0é🔥\0",
  ...[
    "",
    "",
    "null",
    "&a ",
    "*a",
    "<<: ",
    "? ",
    "!!set ",
    "!!binary ",
    "__proto__",
    "constructor",
    "-1",
    "1e999",
    "{{",
  ],
];
const edits = fc.array(fc.tuple(fc.nat(), fc.boolean(), fc.constantFrom(...PIECES)), { minLength: 1, maxLength: 3 });

test.each(Object.entries(KINDS))("a damaged %s loads, or is refused as bad input", (_, { text, load }) => {
  const file = join(folderWith(NEIGHBOURS), "file");
  const outcomes = new Set();
  const survives = fc.property(edits, (changes) => {
    const tokens = text.match(/\w+|[^\w]/g);
    for (const [at, replaces, piece] of changes) tokens.splice(at % tokens.length, Number(replaces), piece);
    writeFileSync(file, tokens.join(""));
    try {
      load(file);
      outcomes.add("loaded");
    } catch (error) {
      if (!(error instanceof InputError)) throw new Error(tokens.join(""), { cause: error });
      outcomes.add("refused");
    }
  });
  fc.assert(survives, { seed: 1, numRuns: 250, unbiased: true });
  expect(outcomes.size).toBe(2);
});
