// Copies of the lab's SDK 1.x server as a team's staging: only their own metrics, under a real Prometheus and Alertmanager.
// It is JavaScript on the built package, as bench/drills.js uses it too.
import { randomInt, randomUUID } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { SignJWT } from "jose";
import { parse, stringify } from "yaml";
import { loadRouting } from "../../dist/src/prometheus/routing/load.js";
import { parseRules } from "../../dist/src/prometheus/rules/load.js";
import { Child } from "../../dist/src/real/stack/child.js";
import { listenOnLoopback } from "../../dist/src/real/stack/loopback.js";
import { programsIn } from "../../dist/src/real/stack/programs.js";
import { startStack } from "../../dist/src/real/stack/stack.js";

const here = (path) => join(import.meta.dirname, path);
const urlOf = (port, path = "") => `http://127.0.0.1:${port}${path}`;
const orders = (_, response) => response.writeHead(200, { connection: "close" }).end('{"items":["kettle"]}');

/** The lab's alerts, for each job, with windows of seconds. */
function rulesOf(window, hold) {
  const rate = (selector) => `sum by (job) (rate(${selector}[${window}]))`;
  const share = (name, matcher, whole = name) => `${rate(name + matcher)} / ${rate(whole)} > 0.1`;
  const pages = {
    ToolsFail: share("tool_calls_total", '{status="error"}'),
    AnyErrors: share("tool_errors_total", "", "tool_calls_total"),
    NoCalls: `${rate("tool_calls_total")} == 0`,
    OrdersFail: share("orders_api_requests_total", '{result="error"}'),
    OrdersHang: share("orders_api_requests_total", '{result="timeout"}'),
    Answers5xx: share("http_requests_total", '{code=~"5.."}'),
    Answers4xx: share("http_request_duration_seconds_count", '{status_code=~"4.."}'),
  };
  const slow = `histogram_quantile(0.9, sum by (job, le) (rate(tool_duration_seconds_bucket[${window}]))) > 1`;
  const rule = (alert, expr, severity) => ({ alert, expr, for: hold, labels: { severity } });
  const rules = Object.entries(pages).map(([alert, expr]) => rule(alert, expr, "page"));
  return stringify({ groups: [{ name: "order-desk", rules: [...rules, rule("ToolsSlow", slow, "ticket")] }] });
}

const ROUTES = stringify({
  route: {
    ...{ receiver: "service-ticket", group_by: ["job", "alertname"], group_wait: "1s", group_interval: "1s" },
    routes: [{ receiver: "service-page", matchers: ["severity=page"] }],
  },
  receivers: ["service-page", "service-ticket", "workflow-page", "workflow-ticket"].map((name) => ({
    name,
    webhook_configs: [{ url: `http://127.0.0.1/${name}` }],
  })),
});

/** Below the range that the system hands out, and the lab's other tests. */
const taken = new Set();
async function freePort() {
  const port = randomInt(12_000, 20_000);
  if (taken.has(port)) return freePort();
  taken.add(port);
  const server = createServer().listen(port, "127.0.0.1");
  const isFree = await once(server, "listening").then(Boolean, () => false);
  await once(server.close(), "close");
  return isFree ? port : freePort();
}

/** Gives a scrape after some healthy calls. The drill will listen where the orders are for now. */
async function warmUp({ ports, token }) {
  const api = createServer(orders).listen(ports.orders, "127.0.0.1");
  const client = new Client({ name: "agent", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(urlOf(ports.server, "/mcp")), { requestInit }));
  for (let i = 0; i < 12; i++)
    await client.callTool(i % 4 ? { name: "get_order", arguments: { id: "1" } } : { name: "opening_hours" });
  await client.close();
  await once(api.close(), "close");
  return (await fetch(urlOf(ports.server, "/metrics"))).text();
}

/** Each copy has a folder in which `drill NAME` needs no option. `interval` is seconds, and `config` adds to its config. */
export async function startStaging(tools, copies, { interval, window, hold, config }) {
  const root = mkdtempSync(join(tmpdir(), "firedrill-staging-"));
  const stops = [];
  const stop = async () => {
    await Promise.all(stops.splice(0).map((one) => one()));
    rmSync(root, { recursive: true, force: true });
  };
  const listen = async (handler) => {
    const { url, close } = await listenOnLoopback(createServer(handler));
    stops.push(close);
    return url;
  };
  const startCopy = async (_, i) => {
    const ports = {
      server: await freePort(),
      orders: await freePort(),
      proxy: await freePort(),
      webhook: await freePort(),
    };
    const [job, secret] = [`desk-${i + 1}`, randomUUID()];
    const env = {
      PORT: String(ports.server),
      ORDERS_URL: urlOf(ports.orders),
      JWT_SECRET: secret,
      MAINTENANCE_FILE: join(root, "none"),
    };
    const child = new Child([process.execPath, here("express/server.js")], { env });
    stops.push(() => child.stop());
    while (!child.log.includes("running on"))
      if (await Promise.race([child.ended, sleep(100)])) throw new Error(`the server ended:\n${child.log}`);
    const claims = new SignJWT({ scope: "orders", sub: "agent" }).setProtectedHeader({ alg: "HS256" });
    const token = await claims.setExpirationTime("2h").sign(Buffer.from(secret));
    return { job, ports, token, cwd: join(root, job), sample: await warmUp({ ports, token }) };
  };

  try {
    const servers = await Promise.all(Array.from({ length: copies }, startCopy));
    const ordersUrl = await listen(orders);
    // One pager stands for all the receivers' webhooks, and hands each drill its own.
    const pagerUrl = await listen(async (incoming, outgoing) => {
      const body = await text(incoming);
      const { ports } = servers.find(({ job }) => job === JSON.parse(body).groupLabels.job);
      await fetch(urlOf(ports.webhook), { method: "POST", body }).catch(() => {});
      outgoing.end();
    });
    const rules = rulesOf(window, hold);
    const stack = await startStack(programsIn(join(tools, "3", "bin")), {
      ruleSet: parseRules([{ file: "rules.yml", text: rules }], 3),
      routing: loadRouting({ file: "alertmanager.yml", text: ROUTES }),
      intervals: { scrape: interval * 1000, evaluation: interval * 1000 },
      targets: servers.map(({ job, ports }) => ({ url: urlOf(ports.server, "/metrics"), labels: { job } })),
      pagerUrl,
    });
    stops.push(stack.stop);

    const declared = parse(readFileSync(here("express/firedrill.yaml"), "utf8"));
    for (const { job, ports, token, cwd, sample } of servers) {
      const at = (path) => urlOf(ports.server, path);
      const drill = {
        upstream: { url: at("/mcp"), token_file: "token", live_url: at("/healthz"), ready_url: at("/readyz") },
        listen: ports.proxy,
        dependency: { url: ordersUrl, listen: ports.orders },
        ...{ prometheus: stack.prometheusUrl, alertmanager: stack.alertmanagerUrl, webhook: { listen: ports.webhook } },
        ...{ match: `job=${job}`, call: "get_order", arguments: { id: "1" } },
        ...{ lead: window, settle: "2m", timeout: "20s", linger: 0, lift_early: true },
        ...config.drill,
      };
      const written = {
        ...{ ...declared, server: "order-desk.yaml", rules: "rules.yml", alertmanager: "alertmanager.yml" },
        ...{ target: { job }, traffic: { rate: "2/s" }, background: `${60 / interval}/m`, dependency_timeout: "5s" },
        ...{ intervals: { scrape: `${interval}s`, evaluation: `${interval}s` }, ...config, drill },
      };
      const files = {
        "firedrill.yaml": stringify(written),
        "rules.yml": rules,
        "alertmanager.yml": ROUTES,
        "server.prom": sample,
        token,
      };
      mkdirSync(cwd);
      copyFileSync(here("order-desk.yaml"), join(cwd, "order-desk.yaml"));
      for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
    }
    return { servers, stack, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
