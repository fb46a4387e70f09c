import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { createProber } from "../../../src/mcp/probe/prober.js";
import { realClock } from "../../../src/mcp/protocol/real/clock.js";
import { realSend } from "../../../src/mcp/protocol/real/send.js";
import { realSpawn } from "../../../src/mcp/protocol/real/spawn.js";
import { ROOT } from "../../support/cli.js";
import { answerTo } from "./servers/answers.js";

export const fixture = (name) => join(ROOT, "test/mcp/probe/servers", name);
export const GREEN = { live: true, ready: true, contract_ok: true, synthetic_ok: true, outcome: "ok" };

export const reference = (name) => join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

/** Serves on loopback until the test ends. */
export async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A healthy server with sessions. `bend` sees each exchange first; the server answers those that it leaves open. */
export async function wireServer(bend = () => {}) {
  const state = { sessions: new Set(), seen: [], tools: undefined };
  state.origin = await listen(async (request, response) => {
    const isJson = request.method === "POST" && request.headers["content-type"] === "application/json";
    const message = isJson ? await json(request) : {};
    const { headers, method: verb, url: path } = request;
    const session = headers["mcp-session-id"];
    const exchange = {
      ...{ request, response, message, headers, verb, path, session, origin: state.origin },
      method: message.method,
      answer: answerTo(message, state.tools),
      send: (body, status = 200, more = {}) =>
        response.writeHead(status, { "content-type": "application/json", ...more }).end(JSON.stringify(body)),
      refuse: (status, more = {}, error = undefined) =>
        error
          ? exchange.send({ jsonrpc: "2.0", id: null, error }, status, more)
          : response.writeHead(status, more).end(),
      stream: (text = "") => response.writeHead(200, { "content-type": "text/event-stream" }).write(text),
      hang: () => Object.assign(exchange, { isHeld: true }),
    };
    state.seen.push(exchange);
    await bend(exchange);
    if (response.headersSent || exchange.isHeld) return;
    if (path.split("?")[0] !== "/mcp" || (session && !state.sessions.has(session))) return exchange.refuse(404);
    if (verb === "DELETE") state.sessions.delete(session);
    if (verb !== "POST") return exchange.refuse(verb === "GET" ? 405 : 200);
    if (message.id === undefined || !message.method) return exchange.refuse(202);
    const fresh = message.method === "initialize" && randomUUID();
    if (fresh) state.sessions.add(fresh);
    exchange.send(exchange.answer, 200, fresh ? { "mcp-session-id": fresh } : {});
  });
  return Object.assign(state, { url: `${state.origin}/mcp` });
}

export const event = (message) => `data: ${JSON.stringify(message)}\n\n`;

/** Bends only the exchanges of one method. */
export const on = (method, bend) => (exchange) => exchange.method === method && bend(exchange);

/** `server` is a URL, or the arguments of a Node script. */
export function proberOf(server, options = {}) {
  const endpoint = Array.isArray(server)
    ? { spawn: realSpawn(process.execPath, server) }
    : { url: server, send: realSend };
  return createProber({
    endpoint,
    clock: realClock,
    random: Math.random,
    vantage: "test",
    timeout: 60_000,
    ...options,
  });
}

export async function checkOf(server, options) {
  return (await proberOf(server, options).check()).check;
}

export function isRunning(pid) {
  // A zombie takes signals too, so ask what state it is in.
  const { stdout } = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" });
  return stdout ? !stdout.includes("Z") : canSignal(pid);
}

function canSignal(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
