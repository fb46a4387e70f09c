// A small MCP server that tells a meter what became of each request, and what stands around one in a deployment.
import { readdirSync, readFileSync } from "node:fs";
import { request as forward } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "yaml";
import { meterOf } from "../../check/calibrate/ways.js";
import { freePort, urlOf } from "../../lab/programs.js";
import { command, filesIn, listening } from "../../real/drill/support.js";

export const TOKEN = "agent-token-0123456789";

const needsId = { type: "object", properties: { id: { type: "string" } }, required: ["id"] };
const TOOLS = [
  { name: "refund", inputSchema: needsId, annotations: { readOnlyHint: false } },
  { name: "unmarked", inputSchema: needsId },
  { name: "lookup", inputSchema: needsId, annotations: { readOnlyHint: true } },
  { name: "hours", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } },
];

const RUN = ["call", "is_error", "raised", "dependency_error", "dependency_timeout", "cancellation", "hang_up"];
export const hasRun = ({ is }) => RUN.includes(is);
export const hasRaised = ({ is }) => is === "raised" || is.startsWith("dependency");

/** As many teams count: a returned isError is a success. */
export const CALLS = {
  name: "calls_total",
  way: (story) => (hasRun(story) ? { tool: story.tool, status: hasRaised(story) ? "error" : "ok" } : undefined),
};
export const REQUESTS = { name: "requests_total", way: ({ status }) => ({ code: String(status) }) };

/** `requests` are all that reached it. `dependency` is `{ url, timeout, method, afterTimeout }`. Set `meter` to deploy a change. One that `isLenient` answers a ping of any version of JSON-RPC. */
export async function shop(families = [CALLS, REQUESTS], { dependency, metricsToken, tools = TOOLS, isLenient } = {}) {
  const server = { meter: meterOf(families), requests: [] };
  const running = new Map();

  async function call({ name, arguments: { id } }) {
    if (!tools.some((tool) => tool.name === name)) return "unknown_tool";
    if (name === "hours") return "call";
    if (typeof id !== "string") return "unfit_arguments";
    const { url, timeout = 3000, method, afterTimeout = 0 } = dependency ?? {};
    const asked = url && fetch(url, { method, signal: AbortSignal.timeout(timeout) });
    const failure = await asked?.then(
      ({ ok }) => (ok ? undefined : "dependency_error"),
      ({ name }) => (name === "TimeoutError" ? "dependency_timeout" : "dependency_error"),
    );
    if (failure === "dependency_timeout") await sleep(afterTimeout);
    return failure ?? { locked: "is_error", corrupt: "raised" }[id] ?? "call";
  }

  /** The story, and the body of the answer. */
  async function handle({ url, method: verb, headers }, message, response) {
    if (url === "/healthz") return [{ is: "health" }];
    if (url === "/metrics") {
      const isAllowed = !metricsToken || headers.authorization === `Bearer ${metricsToken}`;
      return isAllowed ? [{ is: "scrape" }, await server.meter.text()] : [{ is: "scrape", status: 401 }];
    }
    if (headers.authorization !== `Bearer ${TOKEN}`) return [{ is: "wrong_token", status: 401 }];
    if (verb !== "POST") return [{ is: "refused", status: 405 }];
    if (!message) return [{ is: "malformed", status: 400 }];
    const { id, method, params } = message;
    const session = headers["mcp-session-id"];
    const answer = (body) => JSON.stringify({ jsonrpc: "2.0", id, ...body });
    if (method === "notifications/cancelled") running.get(`${session} ${params.requestId}`)?.("cancellation");
    if (id === undefined) return [{ is: "notification", status: 202 }];
    if (method === "initialize") {
      response.setHeader("mcp-session-id", crypto.randomUUID());
      const serverInfo = { name: "shop", version: "1" };
      return [
        { is: "opening" },
        answer({ result: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo } }),
      ];
    }
    if (method === "ping" && isLenient) return [{ is: "ping" }, answer({ result: {} })];
    if (method === "tools/list") return [{ is: "listing" }, answer({ result: { tools } })];
    if (method !== "tools/call")
      return [{ is: "refused", status: 400 }, answer({ error: { code: -32601, message: "?" } })];

    let left: string | undefined;
    const leave = (how) => (left ??= how);
    running.set(`${session} ${id}`, leave);
    response.on("close", () => leave("hang_up"));
    const is = await call(params);
    const words = is === "unknown_tool" ? "Unknown tool" : `the result for ${params.arguments.id}`;
    const result = { content: [{ type: "text", text: words }], isError: is !== "call" };
    return [{ is: is === "call" ? (left ?? is) : is, tool: params.name, id: params.arguments.id }, answer({ result })];
  }

  server.origin = await listening(async (request, response) => {
    const start = performance.now();
    const message = await text(request)
      .then(JSON.parse)
      .catch(() => undefined);
    server.requests.push({ url: request.url, port: request.socket.remotePort, ...message });
    const [{ status = 200, ...story }, body] = await handle(request, message, response);
    server.meter.count({ ...story, status, ms: performance.now() - start });
    response.writeHead(status, { "content-type": story.is === "scrape" ? "text/plain" : "application/json" }).end(body);
  });
  return Object.assign(server, {
    url: `${server.origin}/mcp`,
    page: `${server.origin}/metrics`,
    calls: () => server.requests.filter(({ method }) => method === "tools/call").map(({ params }) => params),
  });
}

/** Takes turns among the servers, and counts its answers on a page of its own. */
export async function balancer(servers, families = []) {
  const meter = meterOf(families);
  let turn = 0;
  const origin = await listening((request, response) => {
    const { method, headers, url } = request;
    const pass = (answer) => {
      meter.count({ status: answer.statusCode });
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    };
    const onward = forward(servers[turn++ % servers.length].origin + url, { method, headers }, pass);
    request.pipe(onward.on("error", () => response.destroy()));
  });
  return {
    origin,
    url: `${origin}/mcp`,
    page: await listening(async (_, response) => response.end(await meter.text())),
  };
}

/** The options that put the proxy before a new dependency, and the `url` at which a server finds it. */
export async function backend() {
  const port = await freePort();
  const real = await listening((_, response) => response.end("{}"));
  return { url: urlOf(port), options: ["--dependency", real, "--listen", String(port)] };
}

export const LOOKUP = ["--call", "lookup", "--arguments", '{"id":"1"}'];
export const FAILING = ["--failing-call", "lookup", "--failing-arguments", '{"id":"locked"}'];
export const RAISING = ["--raising-call", "lookup", "--raising-arguments", '{"id":"corrupt"}'];

const ERRORS = 'sum(rate(calls_total{status="error"}[5m])) / sum(rate(calls_total[5m])) > 0.1';
export const rulesOf = (expr) =>
  `groups: [{ name: g, rules: [{ alert: A, expr: '${expr}', for: 2m, labels: { severity: critical } }] }]`;
const RULES = rulesOf(ERRORS);
export const BARE = "rules: rules.yml\npage: { labels: { severity: critical } }\n";

/** A team's folder. */
export function team(config = BARE, more = {}) {
  const cwd = filesIn({ "firedrill.yaml": config, "rules.yml": RULES, ...more });
  const start = (...args) => command(args, { cwd, env: { TOKEN, PAGE_TOKEN: "page-token-0123456789" } });
  const begin = ({ url, page }, ...options) =>
    start("calibrate", url, "--token-env", "TOKEN", "--metrics", ...[page].flat(), ...options);
  const files = () => Object.fromEntries(readdirSync(cwd).map((name) => [name, readFileSync(join(cwd, name), "utf8")]));
  return {
    cwd,
    begin,
    files,
    calibrate: (server, ...options) => begin(server, "--yes", "--linger", "0s", ...options).done,
    run: async (scenario) => (await start("run", scenario, "--json").done).json.scenarios[0],
    config: () => parse(files()["firedrill.yaml"]),
  };
}

export const statesIn = ({ json }) => Object.fromEntries(json.families.map(({ name, state }) => [name, state]));
