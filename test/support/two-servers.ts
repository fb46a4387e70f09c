// A repository in which a quiet server, billing, and a busy one, orders, share a stack and a metric's name.
import { stringify } from "yaml";

export const alert = (name, expr, labels = {}) => ({
  alert: name,
  expr,
  for: "3m",
  labels: { severity: "critical", ...labels },
});

export const errorsOf = (by, select = "") =>
  `sum ${by} (rate(calls_total{status="error"${select && `, ${select}`}}[5m])) / sum ${by} (rate(calls_total{${select}}[5m])) > 0.2`;

export const DOWN = alert("Down", "up == 0");
export const ERRORS = alert("Errors", errorsOf("by (job)"));
export const NAMES = ["billing", "orders"];

const server = (name, rate) => ({
  prometheus: { job: name },
  traffic: { rate },
  page: { receiver: name },
  metrics: { calls_total: { count: "handler", is_error: "failure", labels: { status: { ok: "ok", else: "error" } } } },
});

const scenario = (more) => stringify({ protocols: ["2025-11-25"], ...more });

/** `edit` may change the config in place. */
export function twoServers({ rules = [DOWN, ERRORS], inhibit = [], edit = () => {} } = {}) {
  const config = {
    rules: "rules.yml",
    alertmanager: "alertmanager.yml",
    prometheus: "prometheus.yml",
    page: { within: "10m" },
    ticket: { receiver: "chat" },
    scenarios: ["cases"],
    servers: { billing: server("billing", "12/m"), orders: server("orders", "2/s") },
  };
  edit(config);
  return {
    "firedrill.yaml": stringify(config),
    "rules.yml": stringify({ groups: [{ name: "mcp", rules }] }),
    "alertmanager.yml": stringify({
      route: {
        receiver: "chat",
        routes: NAMES.map((name) => ({ matchers: [`job=${name}`, "severity=critical"], receiver: name })),
      },
      receivers: ["chat", ...NAMES].map((name) => ({ name, webhook_configs: [{ url: `http://${name}.invalid/` }] })),
      inhibit_rules: inhibit,
    }),
    "prometheus.yml": stringify({
      rule_files: ["rules.yml"],
      alerting: { alertmanagers: [{ static_configs: [{ targets: ["alertmanager.invalid:9093"] }] }] },
      scrape_configs: NAMES.map((name) => ({
        job_name: name,
        static_configs: [{ targets: [`${name}.invalid:9464`] }],
      })),
    }),
    "cases/calm.yaml": scenario({ duration: "30m", expect: ["quiet"] }),
    "cases/errors.yaml": scenario({ faults: [{ fault: "tool-raises" }], expect: [{ page: "service" }] }),
  };
}
