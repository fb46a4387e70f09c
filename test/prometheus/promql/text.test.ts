// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Go's replacement templates are written this way.
import fc from "fast-check";
import { RE2JS } from "re2js";
import { expect, test } from "vitest";
import { formatFloat, parseFloat64, storedBound } from "../../../src/prometheus/promql/floats.js";
import {
  compareLabels,
  formatSeries,
  labelKey,
  labelValue,
  withLabels,
} from "../../../src/prometheus/promql/labels.js";
import { compileRegex } from "../../../src/prometheus/promql/regex.js";

function outcome(compute) {
  try {
    return compute();
  } catch {
    return "invalid";
  }
}

test("a pattern means what it means to RE2, whichever engine runs it", () => {
  const pieces = String.raw`a a b . .* .+ .*? a? b* ( ( ) ) )? (?: | [ab] [^a] [a-z]+ \d \w+ \. \\ \s ^ $ {2} {1,2} * - é`;
  const patterns = fc.array(fc.constantFrom(...pieces.split(" ")), { maxLength: 7 }).map((parts) => parts.join(""));
  const texts = fc.string({ unit: fc.constantFrom(..."aaabb1.-\\\n\r😀"), maxLength: 4 });
  let matched = 0;
  const check = fc.property(patterns, fc.array(texts, { minLength: 8 }), fc.boolean(), (pattern, samples, dotAll) => {
    const theirs = outcome(() => {
      const regex = RE2JS.compile(pattern, dotAll ? RE2JS.DOTALL : 0);
      return samples.map((text) => {
        const found = regex.matcher(text);
        if (!found.matches()) return undefined;
        matched++;
        return [1, 2].map((n) => (n <= regex.groupCount() && found.group(n)) || "").join("/");
      });
    });
    expect(outcome(() => samples.map((text) => compileRegex(pattern, { dotAll }).expand(text, "$1/$2")))).toEqual(
      theirs,
    );
  });
  fc.assert(check, { seed: 1, numRuns: 5000 });
  expect(matched).toBeGreaterThan(1000);
});

test("patterns that make a backtracking engine hang are answered", () => {
  for (const pattern of [
    "(a+)+b",
    "(a|aa)*b",
    `${".*".repeat(30)}b`,
    `${"a?".repeat(60)}b`,
    `${"(a|a)".repeat(60)}b`,
  ]) {
    expect(compileRegex(pattern).test("a".repeat(100))).toBe(false);
  }
  expect(compileRegex(".*.*.*b").test("a".repeat(50_000))).toBe(false);
});

test("replacements follow Go", () => {
  const replace = (pattern, text, template) => compileRegex(pattern, { anchored: false }).replaceAll(text, template);
  expect(replace("a(x*)b", "-ab-axxb-", "${1}W$1W$$")).toBe("-W$-xxW$-");
  expect(replace("a*", "baaac", "-")).toBe("-b-c-");
  expect(replace("(?i)a*", "bAa😀", "-")).toBe("-b-😀-");
  expect(replace("(?P<host>[^:]+):\\d+", "db:80", "$host")).toBe("db");
});

test("floats are written as Go writes them, and read back", () => {
  const values = [0, -0, 1e5, 1e6, 1234567.5, 1e21, 0.0001, 0.00001, -Infinity, Infinity, Number.NaN];
  expect(values.map((value) => formatFloat(value, "g")).join(" ")).toBe(
    "0 -0 100000 1e+06 1.2345675e+06 1e+21 0.0001 1e-05 -Inf +Inf NaN",
  );
  expect([1e21, 1.5e-7].map((value) => formatFloat(value))).toEqual(["1000000000000000000000", "0.00000015"]);
  const roundTrip = fc.property(fc.double(), fc.constantFrom("f", "g"), (value, style) =>
    Object.is(parseFloat64(formatFloat(value, style)), value),
  );
  fc.assert(roundTrip, { seed: 1, numRuns: 1000 });
});

test("version 3 respells a bucket's bound", () => {
  const bounds = ["1", "0.50", "1000000", "+Inf", "-0", "many"];
  expect(bounds.map((bound) => storedBound(bound, 3))).toEqual(["1.0", "0.5", "1e+06", "+Inf", "0.0", "many"]);
  expect(bounds.map((bound) => storedBound(bound, 2))).toEqual(bounds);
});

test("label sets are compared by content, and any name is only a name", () => {
  expect(labelKey({ a: "1", b: "2", c: "" })).toBe(labelKey({ b: "2", a: "1" }));
  expect(labelKey({ a: "1b2" })).not.toBe(labelKey({ a: "1", b: "2" }));
  expect([{ b: "1" }, { a: "10" }, { a: "1", b: "1" }].sort(compareLabels)).toEqual([
    { a: "1", b: "1" },
    { a: "10" },
    { b: "1" },
  ]);
  expect(labelValue({}, "constructor")).toBe("");
  expect(formatSeries(withLabels({ __name__: "x" }, { ["__proto__"]: 'a"\n\x1b' }))).toBe(
    'x{__proto__="a\\"\\n\\x1b"}',
  );
});
