import { expect, test } from "vitest";
import { page } from "../judge/records.js";
import { play, probe, rule, series } from "./literal.js";

const rules = (expr) => [{ record: "down", expr }, rule("sum_over_time(down[2h30m]) > 60")];
/** It is 0 in the run's past too, as it is for a replica that a scenario stops at once. */
const longDown = series("mcp_synthetic_ok", {}, (_minute, _faulty, isFaulty) => Number(!isFaulty));

test("a run that begins disturbed has a past of its own, and any other has the healthy run's", async () => {
  const firedBy = async (at) => {
    const plan = { disturbances: [{ kind: "change", name: "stop", at }] };
    const { alerts } = await play({ given: [longDown], rules: rules("1 - mcp_synthetic_ok"), expect: [page()], plan });
    return alerts.map(({ firedAt }) => firedAt);
  };
  expect(await firedBy(0)).toEqual([expect.toSatisfy((seconds) => seconds < 0)]);
  expect(await firedBy(1)).toEqual([expect.toSatisfy((seconds) => seconds > 50 * 60)]);
});

test("a rule that failed only in the long past still fails the run", async () => {
  const early = series("mcp_synthetic_ok", { vantage: "second" }, (minute) => (minute < -100 ? 1 : undefined));
  const { expectations } = await play({ given: [probe(), early], rules: rules("vector(1) - on () mcp_synthetic_ok") });
  expect(expectations).toContainEqual(expect.objectContaining({ expected: "rules evaluate", status: "fail" }));
});

test("a panel that the fault doesn't move stays unmoved, where it reads a rule behind one that resumes", async () => {
  const { expectations } = await play({
    given: [probe(), series("up", {}, () => 1)],
    rules: [{ record: "alive", expr: "up" }, ...rules("1 - alive")],
    dashboard: { panels: [{ title: "Minutes up", targets: [{ expr: "sum_over_time(alive[2h])" }] }] },
    expect: [{ kind: "panel", title: "Minutes up" }],
  });
  expect(expectations).toContainEqual(expect.objectContaining({ status: "fail", cause: "hidden" }));
});

test("an alert that a rule with a long past reads has fired for all of that past", async () => {
  const { alerts } = await play({
    rules: [rule("mcp_synthetic_ok >= 0", { alert: "On" }), ...rules('0 * count(ALERTS{alertname="On"})')],
  });
  expect(alerts.map(({ firedAt }) => firedAt)).toEqual([expect.toSatisfy((seconds) => seconds < -150 * 60)]);
});

const steady = { given: [probe(), series("up", {}, () => 1)], onlyPastAskedFor: true };

test("a panel that the fault doesn't move stays unmoved, where a variable names its metric", async () => {
  const { expectations } = await play({
    ...steady,
    rules: rules("1 - up"),
    dashboard: {
      templating: { list: [{ name: "metric", type: "query", query: "label_values(up, __name__)" }] },
      panels: [{ title: "Minutes up", targets: [{ expr: "sum_over_time($metric[2h])" }] }],
    },
    expect: [{ kind: "panel", title: "Minutes up" }],
  });
  expect(expectations).toContainEqual(expect.objectContaining({ status: "fail", cause: "hidden" }));
});

test.each(["", '{{ if query "up" }}{{ end }}'])(
  "a query that a template puts together reads the whole past %s",
  async (plain) => {
    const annotations = { up: `${plain}{{ printf "sum_over_time(up[%s])" "2h" | query | first | value }}` };
    const { alerts } = await play({
      ...steady,
      rules: [...rules("1 - up"), rule("mcp_synthetic_ok == 0", { annotations })],
    });
    expect(alerts.map((alert) => alert.annotations)).toEqual([{ up: "120" }]);
  },
);

test.each([
  ["avg_over_time(ok[20m])", "pass"],
  ["avg_over_time(ok[2d])", "fail"],
  ["ok - ok offset 1h", "pass"],
  ["avg_over_time(ok[9y])", "unknown"],
])("a recording rule has all the past that the panel %s reads, which gives a %s", async (expr, status) => {
  const { expectations } = await play({
    onlyPastAskedFor: true,
    rules: [{ record: "ok", expr: "mcp_synthetic_ok" }],
    dashboard: { panels: [{ title: "Calls", targets: [{ expr }] }] },
    expect: [{ kind: "panel", title: "Calls" }],
  });
  expect(expectations.find(({ expected }) => expected.includes("Calls")).status).toBe(status);
});
