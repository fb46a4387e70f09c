// The monitoring that a team might keep for one of the lab's servers, and the command with which it calibrates.

const share = (part, whole) => `sum(rate(${part}[5m])) / sum(rate(${whole}[5m])) > 0.1`;
const ofCodes = (name, label, pattern) => share(`${name}{${label}=~"${pattern}"}`, name);

const BOTH = {
  ToolsFail: share('tool_calls_total{status="error"}', "tool_calls_total"),
  ToolsSlow: "histogram_quantile(0.9, sum by (le) (rate(tool_duration_seconds_bucket[5m]))) > 1",
  NoCalls: "sum(rate(tool_calls_total[5m])) == 0",
  OrdersFail: share('orders_api_requests_total{result="error"}', "orders_api_requests_total"),
  OrdersHang: share('orders_api_requests_total{result="timeout"}', "orders_api_requests_total"),
  Down: 'up{job="order-desk"} == 0',
};

export const ALERTS = {
  express: {
    ...BOTH,
    AnyErrors: share("tool_errors_total", "tool_calls_total"),
    Answers5xx: ofCodes("http_requests_total", "code", "5.."),
    Answers4xx: ofCodes("http_request_duration_seconds_count", "status_code", "4.."),
    NoRequests: "sum(rate(http_requests_total[5m])) == 0",
  },
  fastmcp: {
    ...BOTH,
    Entrypoint5xx: ofCodes("traefik_entrypoint_requests_total", "code", "5.."),
    Entrypoint4xx: ofCodes("traefik_entrypoint_requests_total", "code", "4.."),
    Service5xx: ofCodes("traefik_service_requests_total", "code", "5.."),
    Service4xx: ofCodes("traefik_service_requests_total", "code", "4.."),
  },
};

export const JOBS = { server: "order-desk", gateway: "traefik" };

export const ruleGroup = (name) => ({
  name: "order-desk",
  rules: Object.entries(ALERTS[name]).map(([alert, expr]) => ({
    alert,
    expr,
    for: "2m",
    labels: { severity: "critical" },
  })),
});

export function prometheusConfig({ metricsUrls }) {
  const at = (target) => ({ static_configs: [{ targets: [target] }] });
  return {
    global: { scrape_interval: "30s", evaluation_interval: "30s" },
    rule_files: ["rules.yml"],
    alerting: { alertmanagers: [at("alertmanager:9093")] },
    scrape_configs: Object.entries(metricsUrls).map(([exporter, url]) => ({
      job_name: JOBS[exporter],
      ...at(new URL(url).host),
    })),
  };
}

/** The token is in `TOKEN`, and the server asks for its orders at `port`. */
export function calibrateArguments({ url, origin, metricsUrls, orders }, port) {
  const order = (id) => JSON.stringify({ id });
  return [
    ...["calibrate", url, "--yes", "--token-env", "TOKEN", "--live-url", `${origin}/healthz`],
    ...["--metrics", metricsUrls.server, ...(metricsUrls.gateway ? ["--gateway-metrics", metricsUrls.gateway] : [])],
    ...["--call", "get_order", "--arguments", order("1")],
    ...["--failing-call", "get_order", "--failing-arguments", order("locked")],
    ...["--raising-call", "get_order", "--raising-arguments", order("corrupt")],
    ...["--dependency", orders.url, "--listen", String(port)],
  ];
}
