// A real Alertmanager that is given one alert, and the servers on loopback that stand for every service.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { tool } from "../../support/needs.js";

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections?.());
  return `127.0.0.1:${server.address().port}`;
}

/** Runs the am.yml in `cwd` until the test ends. It logs its address to stderr. */
export function spawnAlertmanager(major, cwd, ...flags) {
  const args = [
    "--config.file=am.yml",
    `--storage.path=data-${major}`,
    "--web.listen-address=127.0.0.1:0",
    "--cluster.listen-address=",
    ...flags,
  ];
  const child = spawn(tool("alertmanager", major), args, { cwd, stdio: ["ignore", "ignore", "pipe"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

/** What satisfies every integration as an answer. */
const ACCEPTED = { ok: true, success: true, access_token: "t", issues: [], result: { message_id: 1, chat: { id: 1 } } };

/** `bodies` holds the last request to each path. Like PagerDuty, it refuses a severity that is not one of four. */
export async function startServices() {
  const bodies = new Map();
  const http = createServer(async (request, response) => {
    const body = await text(request);
    bodies.set(request.url, body);
    const severity = body.includes('"event_action"') ? JSON.parse(body).payload.severity : "info";
    const status = ["critical", "error", "warning", "info"].includes(severity) ? 200 : 400;
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(ACCEPTED));
  });
  const smtp = createTcpServer((socket) => {
    let isInBody = false;
    socket.on("error", () => {}).write("220 ready\r\n");
    createInterface(socket)
      .on("error", () => {})
      .on("line", (line) => {
        if (isInBody && line !== ".") return;
        isInBody = line === "DATA";
        socket.write(isInBody ? "354 go on\r\n" : line === "QUIT" ? "221 bye\r\n" : "250 ok\r\n");
      });
  });
  return { url: `http://${await listening(http)}`, smarthost: await listening(smtp), bodies };
}

/**
 * The receivers that got the alert, by Alertmanager's own log. It waits for a word on each receiver that the alert
 * is routed to, and never for a time. None if it doesn't start.
 */
export async function receiversTold(major, cwd, alert, isEmpty = (_name) => false) {
  const child = spawnAlertmanager(major, cwd, "--log.level=debug", "--log.format=json");
  const told = new Set();
  let waiting = new Set();
  for await (const line of createInterface(child.stderr)) {
    const { msg, address, receiver, err } = line.startsWith("{") ? JSON.parse(line) : {};
    if (msg === "Listening on") {
      const url = `http://${address}/api/v2/alerts`;
      await fetch(url, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify([alert]),
      });
      const [{ receivers }] = await (await fetch(url)).json();
      waiting = new Set(receivers.map(({ name }) => name).filter((name) => !isEmpty(name)));
    } else if (/^Notify (success|attempt failed|for alerts failed)/.test(msg)) {
      if (msg === "Notify success") told.add(receiver);
      waiting.delete(receiver ?? /^[\w-]+/.exec(err)[0]);
    } else continue;
    if (waiting.size === 0) break;
  }
  child.kill("SIGKILL");
  return told;
}
