import { expect, test } from "vitest";
import { withStandIns } from "../../fakes/roles.js";

const tools = (count, more = () => ({})) => Array.from({ length: count }, (_, i) => ({ name: `t${i}`, ...more(i) }));
const weight = (some) => some.reduce((sum, { traffic }) => sum + traffic, 0);

test("up to 200 tools are all in use", () => {
  expect(withStandIns(tools(200))).toEqual(tools(200));
});

test("of more, a few stand in for the rest, and each dependency and class keeps its share of the calls", () => {
  const more = (i) =>
    i === 1500 ? { traffic: 7 } : i === 1999 ? { class: "optional" } : i >= 1900 ? { dependency: "db" } : {};
  const all = withStandIns(tools(2000, more));
  expect(all.map(({ name }) => name)).toEqual(tools(2000).map(({ name }) => name));
  expect(all.filter(({ traffic }) => traffic > 0).length).toBeLessThan(205);
  expect([all[1500].traffic, all[1999].traffic]).toEqual([7, 1]);
  expect(weight(all.filter(({ dependency }) => dependency))).toBeCloseTo(99);
  expect(weight(all)).toBeCloseTo(2006);
});
