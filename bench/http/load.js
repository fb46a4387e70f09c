// A client on bare sockets, cheap enough that the server is what gets measured.
import { fork } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const here = (file) => fileURLToPath(new URL(file, import.meta.url));

/** Starts a server that prints its URL. */
export async function start(script, ...args) {
  const execArgv = ["--expose-gc", "--require", here("report-usage.cjs")];
  const child = fork(script, args, { execArgv, stdio: ["ignore", "pipe", "inherit", "ipc"] });
  const [url] = await once(createInterface(child.stdout), "line");
  const usage = async (collect = false) => {
    child.send({ collect });
    return (await once(child, "message"))[0];
  };
  return { url, usage, stop: () => child.kill("SIGKILL") };
}

function requestBytes(url, method, params) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } });
  const head = [
    "POST /mcp HTTP/1.1",
    `host: ${new URL(url).host}`,
    "accept: application/json, text/event-stream",
    "content-type: application/json",
    "mcp-protocol-version: 2026-07-28",
    `mcp-method: ${method}`,
    ...(params.name ? [`mcp-name: ${params.name}`] : []),
    `content-length: ${body.length}`,
  ];
  return Buffer.from(`${head.join("\r\n")}\r\n\r\n${body}`);
}

const open = (url) => connect({ host: "127.0.0.1", port: new URL(url).port, noDelay: true }).setEncoding("latin1");

/** Makes `count` tool calls, one at a time on each connection. A reply without `wanted` in it ends the benchmark. */
export async function calls(url, count, connections, wanted, onLatency) {
  const bytes = requestBytes(url, "tools/call", { name: "read_ticket", arguments: { ticketId: "T-1001" } });
  let left = count;
  const caller = () =>
    new Promise((resolve, reject) => {
      const socket = open(url).on("error", reject);
      let [reply, sentAt] = ["", 0];
      const next = () => {
        if (left-- <= 0) return resolve(socket.destroy());
        [reply, sentAt] = ["", onLatency && performance.now()];
        socket.write(bytes);
      };
      socket.on("connect", next).on("data", (text) => {
        reply += text;
        if (!reply.endsWith("}") && !reply.endsWith("\r\n0\r\n\r\n")) return;
        if (!reply.startsWith("HTTP/1.1 200") || !reply.includes(wanted)) return reject(new Error(reply));
        onLatency?.(performance.now() - sentAt);
        next();
      });
    });
  await Promise.all(Array.from({ length: connections }, caller));
}

/** Opens notification streams, and gives their sockets once the server has acknowledged each. */
export async function streams(url, count) {
  const bytes = requestBytes(url, "subscriptions/listen", { notifications: { toolsListChanged: true } });
  const sockets = [];
  while (sockets.length < count) {
    const socket = open(url);
    socket.write(bytes);
    for (let reply = ""; !reply.includes("acknowledged"); ) reply += (await once(socket, "data"))[0];
    sockets.push(socket);
  }
  return sockets;
}
