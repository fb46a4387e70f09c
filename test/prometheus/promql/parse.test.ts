import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../../../src/base/limits.js";
import { descendants } from "../../../src/prometheus/promql/ast.js";
import { PromqlError } from "../../../src/prometheus/promql/error.js";
import { parse } from "../../../src/prometheus/promql/parse.js";
import { findSelectors, readsCalendar } from "../../../src/prometheus/promql/reads.js";
import { findThresholds } from "../../../src/prometheus/promql/thresholds.js";
import { damaged } from "./generate.js";
import { MINUTE } from "./support.js";

function refusal(text, major = 3) {
  try {
    parse(text, major);
  } catch (error) {
    if (!(error instanceof PromqlError)) throw error;
    return { ...error, message: error.message, at: text.slice(error.from, error.to) };
  }
}

test("each node keeps its place in the text", () => {
  const text = '# é\n(sum by (a) (rate(x{b="c"}[5m] offset 1m)) + -y) > 0.5';
  expect(descendants(parse(text, 3)).map(({ from, to }) => text.slice(from, to))).toEqual([
    text.slice(4),
    'sum by (a) (rate(x{b="c"}[5m] offset 1m)) + -y',
    'sum by (a) (rate(x{b="c"}[5m] offset 1m))',
    'rate(x{b="c"}[5m] offset 1m)',
    'x{b="c"}[5m] offset 1m',
    'x{b="c"}',
    "-y",
    "y",
    "0.5",
  ]);
});

test.each([
  ["rate(x) > 1", "x", "expected type range vector", "[5m]"],
  ["x[5m] > 1", "x[5m]", "got range vector", "rate()"],
  ["increse(x[5m])", "increse", "unknown function", '"increase"'],
  ["sum(x) by a", "a", 'unexpected "a"'],
  ["sum(x", "x", "unexpected end"],
  ['x{a="b}', '"', "unterminated"],
  ['x{a=~"\\d+"}', "\\d", "unknown escape", "backticks"],
  ['x{a=~"("}', '"("', "missing closing )"],
  ["1 > 2", ">", "BOOL"],
  ["rate(x[$__rate_interval])", "$", "unexpected", "template"],
  ["x > {{ .Values.limit }}", "{", "unexpected", "template"],
  ["holt_winters(x[5m], 0.1, 0.1)", "holt_winters", "unknown function", "--prometheus 2"],
  ["limitk(1, x)", "limitk", "limitk() is experimental"],
  ["limitk by (a) (1, x)", "limitk", "limitk() is experimental"],
  ["mad_over_time(x[5m])", "mad_over_time", "mad_over_time() is experimental"],
  ["rate(x[5m * 2])", "5m * 2", "arithmetic in a duration is experimental"],
  ["rate(x[5m] smoothed)", "smoothed", "smoothed is experimental"],
  ["x + fill(0) y", "fill", "fill() is experimental"],
  ["x </ 1", "</", "native histogram operator"],
  ["max_over_time(x[100y:1ms])", "x[100y:1ms]", "more than 5000000 steps"],
  [" # nothing", " # nothing", "no expression"],
])("%s is refused at its cause", (text, at, message, hint) => {
  const error = refusal(text);
  expect(error.at).toBe(at);
  expect(error.message).toContain(message);
  if (hint) expect(error.hint).toContain(hint);
});

test("what only version 3 reads is refused by name in version 2", () => {
  for (const text of ["x > 5m", "rate(x[300])", "1_000", 'sum by ("a.b") (x)']) {
    expect(refusal(text, 2).message).toContain("needs Prometheus 3");
    expect(refusal(text, 3)).toBeUndefined();
  }
});

test("expressions parse up to the limits, and are refused past them", () => {
  const nested = (depth) => `${"abs(".repeat(depth)}x${")".repeat(depth)}`;
  expect(refusal(nested(LIMITS.nesting))).toBeUndefined();
  expect(refusal(nested(20_000)).message).toContain("nest more than");
  for (const link of ['long_name{with="a label"} or ', "-", "sum(x) + "]) {
    expect(refusal(`${link.repeat(LIMITS.expressionOperators)}x`), link).toBeUndefined();
    expect(refusal(`${link.repeat(5000)}x`).message).toContain("operators");
  }
  expect(refusal("x".repeat(LIMITS.expressionLength + 1)).message).toContain("longer than");
});

test("any text parses, or is refused at a place inside it", () => {
  const check = fc.property(fc.oneof(damaged, fc.string(), fc.string({ unit: "binary" })), (text) => {
    const { from = 0, to = 0 } = refusal(text) ?? {};
    return from >= 0 && from <= to && to <= text.length;
  });
  fc.assert(check, { seed: 1, numRuns: 3000 });
});

test("each selector is listed with how far back it reads", () => {
  const text = "a + rate(b[1h] offset 10m) + max_over_time((c offset 1m + rate(d[2m]))[30m:] offset 1h) + e offset -1h";
  const reaches = findSelectors(parse(text, 3)).map(({ selector, reach }) => [selector.name, reach / MINUTE]);
  expect(Object.fromEntries(reaches)).toEqual({ a: 5, b: 70, c: 96, d: 92, e: 0 });
});

test("reading the calendar is told from reading the clock", () => {
  const texts = ["x and on() hour() > 8", "day_of_week(vector(time()))", "(time() + 60) % 86400", "time() - x > 60"];
  expect(texts.map((text) => readsCalendar(parse(text, 3)))).toEqual([true, true, true, false]);
});

test("thresholds are folded, and turned so that the value is on the left", () => {
  const found = findThresholds(parse("a > (14.4 * 0.5) and -(1) >= b or c > d", 3));
  expect(found.map(({ value, op, threshold }) => [value.name, op, threshold])).toEqual([
    ["a", ">", 7.2],
    ["b", "<=", -1],
  ]);
});
