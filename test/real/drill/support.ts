import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { afterAll, vi } from "vitest";
import { answerNow } from "../../../fakes/exchange.js";
import { FAULTS } from "../../../fakes/faults/all.js";
import { createHttpServer } from "../../../fakes/http-server.js";
import { startLiveFake } from "../../../src/real/live-fake.js";
import { Chaos } from "../../../src/real/proxy/chaos.js";
import { HttpProxy } from "../../../src/real/proxy/http-proxy.js";
import { listenOnLoopback } from "../../../src/real/stack/loopback.js";
import { fixture, reference } from "../../mcp/probe/support.js";
import { MAIN } from "../../support/cli.js";
import { runsOf } from "../../support/record.js";

// These tests run side by side, so what they start ends with their file.
const cleanups = [];
afterAll(() => Promise.all(cleanups.splice(0).map((clean) => clean())));
export const atEnd = (clean) => cleanups.push(clean);

export const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 20 });

export async function listening(server) {
  const { url, close } = await listenOnLoopback(typeof server === "function" ? createServer(server) : server);
  atEnd(close);
  return url;
}

/** A port that refuses connections. It is the near end of an open one, so no other test is given it. */
export async function refusingPort() {
  const server = createTcpServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const socket = connect({ port: server.address().port, host: "127.0.0.1", localAddress: "127.0.0.1" });
  atEnd(() => {
    socket.destroy();
    server.close();
  });
  await once(socket, "connect");
  return socket.localPort;
}

/** A port for a server that has yet to start. It cuts each connection until `to` is set to that server's port. */
export async function relay() {
  const server = createTcpServer((socket) => {
    if (!relayed.to) return socket.destroy();
    pipeline(socket, connect(relayed.to, "127.0.0.1"), socket, () => {});
  }).listen(0, "127.0.0.1");
  atEnd(() => void server.close());
  await once(server, "listening");
  const relayed = { port: server.address().port, to: undefined };
  return relayed;
}

export function filesIn(files) {
  const folder = mkdtempSync(join(tmpdir(), "firedrill-test-"));
  atEnd(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

/** A running Node program. `done` gives its exit code and all its output. */
export function started(args, options = {}) {
  const child = spawn(process.execPath, args, { ...options, env: { ...process.env, NO_COLOR: "1", ...options.env } });
  atEnd(() => child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  let isOver = false;
  const done = once(child, "close").then(([code]) => {
    isOver = true;
    return { code, ...output, json: args.includes("--json") ? JSON.parse(output.stdout || "null") : undefined };
  });
  const says = (pattern) =>
    until(() => {
      const found = pattern.exec(output.stderr + output.stdout);
      if (!found && isOver) throw new Error(`it ended without saying ${pattern}:\n${output.stderr}${output.stdout}`);
      return found;
    });
  return { child, done, says };
}

export const command = (args, options) => started([MAIN, ...args], options);

export async function everything() {
  const server = started(["-r", fixture("on-loopback.cjs"), reference("everything"), "streamableHttp"]);
  return `http://127.0.0.1:${(await server.says(/port ([1-9]\d*)/))[1]}/mcp`;
}

/** A healthy fake as a staging server. `calls` are the tool calls that reached it, and `down` cuts every request. */
export async function staging(scenario = "") {
  const fake = startLiveFake(runsOf(`${scenario}\nexpect: [quiet]`, { traffic: { rate: 0, latency: 0 } })[0].setup);
  const server = { calls: [], down: false };
  const origin = await listening(
    createHttpServer((request, respond) => {
      if (request.message?.method === "tools/call") server.calls.push(request.message.params.name);
      return server.down ? answerNow(respond, { cut: "down" }) : fake.send(request, respond);
    }),
  );
  return Object.assign(server, { url: `${origin}/mcp` });
}

/** An upstream that opens an event stream for each request, and leaves the writing to the test. */
export function streaming(streams) {
  return (_, outgoing) => {
    streams.push(outgoing);
    outgoing.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  };
}

/** A proxy in this process. `inject` takes a fault or its name. */
export async function proxied(url, radius = {}, options = {}) {
  const errors = [];
  const chaos = new Chaos((error) => errors.push(error));
  chaos.radius = { readOnly: new Set(["read_ticket", "list_tickets", "echo"]), includeWrites: false, ...radius };
  const { server } = new HttpProxy(chaos, { url, ...options });
  const origin = await listening(server);
  return { url: origin + new URL(url).pathname, server, chaos, errors, inject: (...given) => inject(chaos, ...given) };
}

export function inject(chaos, given, options = {}, scope = {}) {
  const fault = FAULTS.get(given) ?? given;
  return chaos.inject(fault, fault.options.parse(options), scope, () => 0.5);
}

const ARGUMENTS = {
  list_tickets: { customer: "C-1" },
  read_ticket: { ticketId: "T-1" },
  add_note: { ticketId: "T-1", text: "hello" },
};

/** One stateless call, as any client would send it. */
export function call(url, name = "read_ticket", { headers, args = ARGUMENTS[name] ?? {}, ...init } = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return fetch(url, {
    ...init,
    method: "POST",
    headers: {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": name,
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args, _meta } }),
  });
}
