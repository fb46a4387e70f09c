// A stack that pages when tools fail, as data that a test can change.
import { join } from "node:path";
import { InputError } from "../../../src/base/problem.js";
import { loadChain } from "../../../src/check/run/chain.js";
import { loadConfig } from "../../../src/setup/config/load.js";
import { folderWith } from "../../support/cli.js";

export const ERRORS_SCENARIO = `{ protocols: [2025-11-25], duration: 8m, expect: [{ page: service, within: 5m }],
  faults: [{ fault: tool-raises, at: 1m }] }`;

export const scrapeOf = (errors) => `# TYPE calls_total counter
calls_total{tool="search",status="ok"} 400
calls_total{tool="search",status="error"} ${errors}
calls_total{tool="fetch",status="ok"} 100
calls_total{tool="fetch",status="error"} ${errors}
# TYPE process_open_fds gauge
process_open_fds 9
`;

export const ERRORS = 'sum(rate(calls_total{status="error"}[1m])) / sum(rate(calls_total[1m])) > 0.1';
export const at = (...targets) => [{ targets }];

/** `address` is that of both the server and Alertmanager. */
export function workingStack(address = "127.0.0.1:9") {
  const job = { job_name: "shop-mcp", static_configs: at(address) };
  const alertmanager = { static_configs: at(address) };
  const global = { scrape_interval: "1s", evaluation_interval: "1s" };
  const prometheus = {
    global,
    rule_files: ["rules/*.yml"],
    scrape_configs: [job],
    alerting: { alertmanagers: [alertmanager] },
  };
  const rule = { alert: "Errors", expr: ERRORS, labels: { severity: "page" } };
  const group = { name: "shop", rules: [rule] };
  const routes = {
    route: { receiver: "oncall" },
    receivers: [{ name: "oncall", webhook_configs: [{ url: `http://${address}/` }] }],
  };
  const config = {
    rules: ["rules/alerts.yml"],
    alertmanager: "alertmanager.yml",
    prometheus: { file: "prometheus.yml" },
    page: { receiver: "oncall" },
    sample: "metrics.txt",
    unrelated: ["process_*"],
    metrics: { calls_total: { count: "handler", labels: { tool: "$tool", status: { ok: "ok", else: "error" } } } },
  };
  const files = {
    "prometheus.yml": prometheus,
    "rules/alerts.yml": { groups: [group] },
    "alertmanager.yml": routes,
    "firedrill.yaml": config,
    "metrics.txt": scrapeOf(1),
  };
  return { address, job, alertmanager, global, prometheus, rule, group, routes, config, files };
}

/** The path of its firedrill.yaml. */
export function written({ files }) {
  const texts = Object.entries(files).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value, null, 1),
  ]);
  return join(folderWith(Object.fromEntries(texts)), "firedrill.yaml");
}

/** "works", "refused", or the worst problem as in "breaks route" or "may break rule". */
export function outcomeOf(stack, major = 3) {
  try {
    const { stackProblems } = loadChain(loadConfig({ config: written(stack), major }));
    const worst = stackProblems.find(({ isCertain }) => isCertain) ?? stackProblems[0];
    return { outcome: worst ? `${worst.isCertain ? "breaks" : "may break"} ${worst.link}` : "works", stackProblems };
  } catch (error) {
    if (error instanceof InputError) return { outcome: "refused", stackProblems: [] };
    throw error;
  }
}
