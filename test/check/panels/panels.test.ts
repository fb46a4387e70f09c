import { expect, test } from "vitest";
import { play, probe, series, underlined } from "../run/literal.js";

const calls = (outcome, value) => series("mcp_requests_total", { server: "billing.eu", outcome }, value);
const given = [
  probe({ server: "billing.eu" }),
  series("mcp_live", { server: "billing.eu" }, () => 1),
  calls("ok", (minute, faulty) => 6000 * (minute + 200) - 3010 * faulty),
  calls("tool_error", (_, faulty) => 1e6 + 3000 * faulty),
  calls("timeout", (_, faulty) => 1e6 + 10 * faulty),
];
const server = { name: "server", type: "query", query: { query: "label_values(mcp_live, server)" } };
const panel = (expr, more = {}) => ({ title: "Health", targets: [{ expr, ...more }] });
const look = (dashboard, rules = []) => play({ given, rules, dashboard, expect: [{ kind: "panel", title: "Health" }] });
const drawing = (expr, ...list) => ({ panels: [panel(expr)], templating: { list } });

test.each([
  ["a gauge", drawing("mcp_synthetic_ok")],
  ["a new line", drawing("sum by (outcome) (rate(mcp_requests_total[$__rate_interval]))")],
  ["a total over the range", drawing('increase(mcp_requests_total{outcome="tool_error"}[$__range]) / $__range_s')],
  ["one server", drawing('mcp_synthetic_ok{server="$server"}', server)],
  ["all servers", drawing(`mcp_synthetic_ok{server=~"\${server:regex}"}`, { ...server, multi: true })],
  ["a saved value", drawing("min_over_time(mcp_synthetic_ok[[[span]]])", { name: "span", current: { value: "5m" } })],
  ["a collapsed row", { panels: [{ type: "row", title: "Health", panels: [panel("mcp_synthetic_ok")] }] }],
  ["an old row, from the API", { dashboard: { rows: [{ panels: [panel("mcp_synthetic_ok")] }] } }],
])("the fault shows in %s", async (_, dashboard) => expect((await look(dashboard)).status).toBe("pass"));

test("a panel may read a recording rule that no alert reads", async () => {
  const result = await look(drawing("probe:ok"), [{ record: "probe:ok", expr: "min(mcp_synthetic_ok)" }]);
  expect(result.expectations[0]).toMatchObject({ status: "pass", message: "probe:ok goes from 1 to 0" });
});

test.each([
  ["another status", drawing("mcp_live"), "looks as it does"],
  ["a total that hides it", drawing("sum(rate(mcp_requests_total[5m]))"), "looks as it does"],
  [
    "a change too small to see",
    drawing('100 - sum(rate(mcp_requests_total{outcome="timeout"}[5m]))'),
    "looks as it does",
  ],
  ["a misspelt metric", drawing("mcp_synthetic"), "no data"],
  [
    "a variable with no values",
    drawing('mcp_synthetic_ok{server=~"$server"}', { ...server, query: "label_values(gone, server)" }),
    "no data",
  ],
  ["a hidden query", { panels: [panel("mcp_synthetic_ok", { hide: true })] }, "no Prometheus query"],
])("the fault doesn't show in %s", async (_, dashboard, why) => {
  const result = await look(dashboard);
  expect(result.brokenLink).toBe("evidence");
  expect(result.account).toContain(why);
  expect(underlined(result.account)).toMatch(/^"(Health|.*mcp_.*)"$/);
});

test.each([
  [{ panels: [{ title: "Heath" }] }, /no panel titled "Health"\n.*Did you mean "Heath"/],
  [undefined, /Set `dashboard`/],
  [drawing("rate(x[$missing])"), /dashboard\.json:\d+:\d+: the query .* is not valid PromQL/],
  [{ panels: "none" }, /dashboard\.json:2/],
])("bad input: %j", (dashboard, message) => expect(look(dashboard)).rejects.toThrow(message));
