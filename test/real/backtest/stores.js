// Real stores of history, ways to fill them, and a gateway to put before them. The benchmark uses these too.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import Pbf from "pbf";
import { compress } from "snappyjs";

/** In place of a value: a staleness marker. */
export const STALE = Symbol("stale");
/** In place of a value: an empty native histogram. */
export const NATIVE = Symbol("native");

async function start(program, args, cwd, listening, ready) {
  const child = spawn(program, args, { cwd, stdio: ["ignore", "ignore", "pipe"] });
  const stop = () => void child.kill("SIGKILL");
  process.once("exit", stop);
  let log = "";
  const url = await new Promise((resolve, reject) => {
    child.stderr.on("data", (text) => {
      log = log.slice(-4000) + text;
      const [, address] = listening.exec(log) ?? [];
      if (address) resolve(`http://${address}`);
    });
    child.once("exit", () => reject(new Error(`${program} did not start: ${log}`)));
  });
  while (!(await fetch(url + ready).catch(() => undefined))?.ok) await sleep(50);
  return { url, stop };
}

const LISTEN = "--web.listen-address=127.0.0.1:0";
const LISTENING = /msg="Listening on".* address=(127\.0\.0\.1:[1-9]\d*)\s/;

/** It reads prometheus.yml in `cwd`, and takes samples of any age as long as they come in order. */
export function startPrometheus(program, cwd, ...flags) {
  const storage = ["retention.time=10y", "min-block-duration=3000h", "max-block-duration=3000h"];
  const args = [
    LISTEN,
    "--config.file=prometheus.yml",
    "--storage.tsdb.path=data",
    "--web.enable-remote-write-receiver",
    ...storage.map((flag) => `--storage.tsdb.${flag}`),
    ...flags,
  ];
  return start(program, args, cwd, LISTENING, "/-/ready");
}

export function startAlertmanager(program, cwd) {
  return start(
    program,
    [LISTEN, "--config.file=alertmanager.yml", "--cluster.listen-address=", "--storage.path=alertmanager-data"],
    cwd,
    LISTENING,
    "/-/ready",
  );
}

/** It doesn't log the port that it picks, so it gets one that was free a moment ago. */
export async function startVictoriaMetrics(program, cwd) {
  const { url, stop } = await serve(() => {});
  stop();
  const args = [`-httpListenAddr=${new URL(url).host}`, "-retentionPeriod=10y", "-storageDataPath=victoria-data"];
  return start(program, args, cwd, /server at http:\/\/(127\.0\.0\.1:\d+)\//, "/health");
}

export async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => void server.close().closeAllConnections() };
}

/**
 * Fills a store by remote write. Each series is `{ labels, at(time) }`, which gives a value, STALE or nothing, and may
 * have an `offset` by which its samples come after each step.
 */
export async function fill(url, series, { from, to, step }) {
  const span = step * Math.ceil(200_000 / series.length);
  for (let start = from; start < to; start += span) {
    const request = new Pbf();
    const writeSample = ([time, value]) => {
      if (value === STALE) {
        request.writeTag(1, 1);
        request.writeFixed32(2);
        request.writeFixed32(0x7ff00000);
      } else request.writeDoubleField(1, value);
      request.writeVarintField(2, time);
    };
    const writeLabel = ([name, value]) => {
      request.writeStringField(1, name);
      request.writeStringField(2, value);
    };
    for (const { labels, at, offset = 0 } of series) {
      const samples = [];
      for (let time = start; time < Math.min(to, start + span); time += step) {
        const value = at(time);
        if (value !== undefined) samples.push([time + offset, value]);
      }
      const writeSeries = () => {
        for (const label of Object.entries(labels).sort()) request.writeMessage(1, writeLabel, label);
        for (const sample of samples)
          if (sample[1] === NATIVE) request.writeMessage(4, ([time]) => request.writeVarintField(15, time), sample);
          else request.writeMessage(2, writeSample, sample);
      };
      if (samples.length > 0) request.writeMessage(1, writeSeries);
    }
    const headers = { "content-type": "application/x-protobuf", "content-encoding": "snappy" };
    const reply = await fetch(`${url}/api/v1/write`, { method: "POST", headers, body: compress(request.finish()) });
    if (!reply.ok) throw new Error(`remote write answered ${reply.status}: ${await reply.text()}`);
  }
}

/**
 * Stands before a store, under a path prefix. `meddle(request, pass)` may give another `{ status, headers, body }` than
 * `pass()` does. `requests` has all that came.
 */
export async function startGateway(upstream, meddle = (_request, pass) => pass(), prefix = "/prometheus") {
  const requests = [];
  const { url, stop } = await serve(async (incoming, response) => {
    const { pathname, searchParams, search } = new URL(incoming.url, upstream);
    const { method, headers } = incoming;
    const request = { method, headers, path: pathname.slice(prefix.length), query: Object.fromEntries(searchParams) };
    const body = method === "POST" ? await buffer(incoming) : undefined;
    requests.push(request);
    const pass = async () => {
      const reply = await fetch(upstream + request.path + search, { method, body });
      const type = { "content-type": reply.headers.get("content-type") ?? "text/plain" };
      return { status: reply.status, headers: type, body: Buffer.from(await reply.arrayBuffer()) };
    };
    const reply = pathname.startsWith(`${prefix}/`) ? await meddle(request, pass) : { status: 404 };
    response.writeHead(reply.status, reply.headers).end(reply.body);
  });
  return { url: url + prefix, stop, requests };
}

/** As Thanos Query does, it has no remote read and no config to show. */
export const asQueryOnly = (request, pass) => (/read|status/.test(request.path) ? { status: 404 } : pass());
