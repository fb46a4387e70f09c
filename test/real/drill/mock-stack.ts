// The two APIs, under a path prefix, with alerts that a test sets by hand. The real programs are in real-stack.test.ts.
import { text } from "node:stream/consumers";
import { call, command, filesIn, listening, staging } from "./support.js";

const ROUTES = `route:
  receiver: service-page
  group_wait: 0s
  routes: [{ receiver: payments, matchers: [team=payments] }, { receiver: service-ticket, matchers: [severity=ticket] }]
receivers:
  - { name: service-page, pagerduty_configs: [{ routing_key: <secret> }] }
  - { name: payments, opsgenie_configs: [{ api_key: <secret> }] }
  - { name: service-ticket }
`;

export const alerting = (name, query, severity = "page") => ({ type: "alerting", name, query, labels: { severity } });
export const firing = (alertname, labels) => ({ state: "firing", labels: { alertname, severity: "page", ...labels } });

export async function mockStack(rules = [alerting("ProbeFailing", "mcp_synthetic_ok == 0")], routes = ROUTES) {
  const stack = { alerts: [], series: [], silences: [], requests: [], isDown: false, isEvaluating: true };
  let evaluations = 0;
  const answers = {
    "GET /prom/api/v1/alerts": () => ({ data: { alerts: stack.alerts } }),
    "GET /prom/api/v1/query": () => ({
      data: { resultType: "vector", result: stack.series },
      warnings: stack.warnings,
    }),
    "GET /prom/api/v1/label/server/values": () => ({ data: ["billing"] }),
    "GET /prom/api/v1/rules": () => {
      const lastEvaluation = `${stack.isEvaluating ? ++evaluations : evaluations}`;
      return { data: { groups: [{ interval: 1, rules: rules.map((rule) => ({ ...rule, lastEvaluation })) }] } };
    },
    "GET /am/api/v2/status": () => ({ config: { original: routes } }),
    "GET /am/api/v2/silences": () => [],
    "POST /am/api/v2/silences": (body) => ({ silenceID: `own-${stack.silences.push(JSON.parse(body))}` }),
    "DELETE /am/api/v2/silence/own-1": () => stack.silences.pop(),
    "GET /am/api/v2/alerts": () =>
      stack.alerts.map(({ labels }) => ({ labels, receivers: [{ name: "service-page" }], status: {} })),
  };
  const url = await listening(async (incoming, outgoing) => {
    const line = `${incoming.method} ${incoming.url.split("?")[0]}`;
    stack.requests.push({ line, headers: incoming.headers });
    if (line === "GET /am/metrics") return outgoing.writeHead(stack.metrics ? 200 : 404).end(stack.metrics);
    const answer = stack.isDown ? undefined : answers[line]?.(await text(incoming));
    outgoing.writeHead(answer ? 200 : 503).end(JSON.stringify(answer));
  });
  const urls = { prometheus: `${url}/prom/`, alertmanager: `${url}/am` };
  return Object.assign(stack, { urls, flags: ["--prometheus", urls.prometheus, "--alertmanager", urls.alertmanager] });
}

/** Long enough that only the test can end it. */
export const ENDLESS = "faults: [{ fault: server-error, at: 0s }]\nexpect: [{ page: service }]";

/** Starts a drill of a healthy fake. `prepare` sees the server and the stack first. */
export async function drilling(flags, { scenario = ENDLESS, rules, env, prepare, files, fake } = {}) {
  const [server, stack] = [await staging(fake), await mockStack(rules)];
  prepare?.({ server, stack });
  const cwd = filesIn({ "scenario.yaml": scenario, ...files });
  const drill = command(
    ["drill", "scenario.yaml", "--upstream", server.url, ...stack.flags, "--timeout=1m", ...flags],
    { cwd, env },
  );
  const proxy = async () => `${(await drill.says(/The proxy is at (\S+)\./))[1]}/mcp`;
  const status = async (...given) => (await call(await proxy(), ...given)).status;
  return { ...drill, server, stack, cwd, proxy, status };
}
