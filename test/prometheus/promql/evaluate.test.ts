import { expect, test } from "vitest";
import { toSeries } from "../../../src/prometheus/promql/column.js";
import { evaluate } from "../../../src/prometheus/promql/evaluate.js";
import { parse } from "../../../src/prometheus/promql/parse.js";
import { Store } from "../../../src/prometheus/promql/store.js";
import { MINUTE, ourAnswers, seriesOf, storeOf } from "./support.js";

const minutes = (count, start = 0) => ({ start: start * MINUTE, step: MINUTE, count });
const OPTIONS = { major: 3, subqueryStep: MINUTE };

/** The one unlabelled value at each step. */
function line(text, input, grid, major = 3, options = {}) {
  return ourAnswers(text, storeOf(input), grid, major, options).map((answer) =>
    answer === "error" ? answer : Object.values(answer)[0],
  );
}

test("version 2 includes a sample at the very start of a window or of the lookback, and version 3 doesn't", () => {
  expect([2, 3].map((major) => line("count_over_time(x[2m])", { x: "1x5" }, minutes(1, 5), major)[0])).toEqual([3, 2]);
  expect([2, 3].map((major) => line("x", { x: "7" }, minutes(1, 5), major)[0])).toEqual([7, undefined]);
});

test("an error fails only its own steps, and the subquery windows that hold them", () => {
  const input = { x: "1x5", 'info{v="1"}': "1 1 1 stale", 'info{v="2"}': "_ _ 2 2 2 2" };
  expect(line("x * on() info", input, minutes(6))).toEqual([1, 1, "error", 2, 2, 2]);
  expect(line("max_over_time((x * on() info)[2m:])", input, minutes(6))).toEqual([1, 1, "error", "error", 2, 2]);
});

test("start() and end() are the step itself, and topk chooses afresh at each step", () => {
  expect(line("x @ start() + x @ end()", { x: "1 2 3" }, minutes(3))).toEqual([2, 4, 6]);
  expect(line("topk(1, x)", { 'x{i="a"}': "1 5 1", 'x{i="b"}': "2 2 3" }, minutes(3))).toEqual([2, 5, 3]);
});

test("a rule can't read samples that haven't been taken yet", () => {
  expect(line("x offset -1m", { x: "1 2 3 stale" }, minutes(3))).toEqual([2, 3, undefined]);
  expect(line("x offset -1m", { x: "1 2 3 stale" }, minutes(3), 3, { horizon: 0 })).toEqual([1, 2, 3]);
});

test.each(["1e300", "NaN", "Inf", "-Inf", "0.1"])("%s leaves no trace once it has left a long window", (spike) => {
  const input = { x: `0.3x50 ${spike} 0x1000` };
  for (const name of ["sum_over_time", "avg_over_time", "stddev_over_time", "max_over_time", "deriv", "rate"]) {
    expect(new Set(line(`${name}(x[100m])`, input, minutes(1000)).slice(151).map(Math.abs)), name).toEqual(
      new Set([0]),
    );
  }
});

test("a subquery too large to hold fails with its cause", () => {
  const store = storeOf(Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`x{i="${i}"}`, "1"])));
  const error = (text, subqueryStep) =>
    evaluate(parse(text, 3), store, minutes(1), { major: 3, subqueryStep }).errors.get(0).message;
  expect(error("max_over_time(x[50d:1s])", MINUTE)).toContain("samples into memory");
  expect(error("max_over_time(x[100y:])", MINUTE)).toContain("steps");
  expect(
    error("max_over_time(max_over_time(x[200y:1y])[1h:1s]) + max_over_time(max_over_time(x[1s:1ms])[9d:1d])", MINUTE),
  ).toContain("steps");
});

test("the longest expression that parses can be evaluated", () => {
  expect(line(`${"x + ".repeat(1000)}x`, { x: "1" }, minutes(1))).toEqual([1001]);
});

test("a recorded result goes stale where it ends, and series that come and go together share their times", () => {
  const store = storeOf({ 'x{i="a"}': "1 0 2 3 0", 'x{i="b"}': "4 0 5 6 0" });
  const [a, b] = toSeries(evaluate(parse("x > 0", 3), store, minutes(5), OPTIONS).columns, minutes(5));
  expect(a).toEqual(seriesOf('x{i="a"}', "1 stale 2 3 stale"));
  expect(b.times).toBe(a.times);
});

test("a store merges series of equal labels, and leaves its parent as it was", () => {
  const parent = storeOf({ 'x{a="1",b="2"}': "1 _ 3", y: "1" });
  const child = new Store([seriesOf('x{b="2",a="1"}', "9 2 _ stale")], parent);
  expect(child.all()).toEqual([seriesOf("y", "1"), seriesOf('x{a="1",b="2"}', "1 2 3 stale")]);
  expect(parent.get({ __name__: "x", a: "1", b: "2" }).values).toHaveLength(2);
});

test("a result is not overwritten by a later evaluation", () => {
  const run = (text) => evaluate(parse(text, 3), storeOf({ x: "0+1x99" }), minutes(100), OPTIONS).columns[0];
  const first = run("x * 2 > 9");
  const copy = { ...first, values: first.values.slice(), present: first.present.slice() };
  run("x * 3 < 9");
  expect(first).toEqual(copy);
});
