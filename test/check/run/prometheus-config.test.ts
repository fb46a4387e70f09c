// What prometheus.yml does to an alert, besides scraping.
import { expect, test } from "vitest";
import { play, rule } from "./literal.js";

const rules = [rule("mcp_synthetic_ok == 0", { for: "10m" })];
const routes = { route: { receiver: "chat", routes: [{ matchers: ['severity="page"'], receiver: "service-page" }] } };
const drop = { source_labels: ["alertname"], regex: "Down", action: "drop" };
const alertmanager = { static_configs: [{ targets: ["alertmanager:9093"] }] };

/** It scrapes the server, loads the rules and has an Alertmanager. */
const working = ({ global = {}, ...alerting }) => ({
  global,
  rule_files: ["rules.yml"],
  scrape_configs: [{ job_name: "mcp-server", static_configs: [{ targets: ["server:3000"] }] }],
  alerting: { alertmanagers: [alertmanager], ...alerting },
});

test("the global rule_query_offset delays an alert", async () => {
  expect((await play({ rules })).status).toBe("pass");
  const { account } = await play({ rules, prometheus: working({ global: { rule_query_offset: "4m" } }) });
  expect(account).toContain("fired late, 15m57s after the fault began");
});

test.each([
  ["with routes", routes, { alert_relabel_configs: [drop] }],
  ["without routes", undefined, { alert_relabel_configs: [drop] }],
  ["for one Alertmanager", routes, { alertmanagers: [{ ...alertmanager, alert_relabel_configs: [drop] }] }],
])("an alert that relabelling drops reaches nobody, %s", async (_, routes, alerting) => {
  const result = await play({ rules, routes, prometheus: working(alerting) });
  expect(result).toMatchObject({ status: "fail", brokenLink: "route", notifications: [] });
  expect(result.account).toMatch(/prometheus\.yml:\d+:\d+: this step of alert_relabel_configs drops/);
});

test("an alert is routed by the labels that relabelling gives it", async () => {
  const setUp = { rules: [rule("mcp_synthetic_ok == 0", { labels: { severity: "P1" } })], routes };
  const rename = { source_labels: ["severity"], regex: "P1", target_label: "severity", replacement: "page" };
  expect((await play(setUp)).status).toBe("fail");
  expect((await play({ ...setUp, prometheus: working({ alert_relabel_configs: [rename] }) })).status).toBe("pass");
});
