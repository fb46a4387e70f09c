import { calls, here, start, streams } from "../http/load.js";
import { MAIN } from "../measure.js";

const CONNECTIONS = 32;
const RESULT = '"status":"open"';
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** In turns, so that whatever else the machine does weighs on both alike. */
async function* throughput(serve, echo) {
  const round = async (server, wanted, count = 20_000) => {
    const [before, began] = [await server.usage(), performance.now()];
    await calls(server.url, count, CONNECTIONS, wanted);
    const rate = (count * 1000) / (performance.now() - began);
    return { rate, micros: ((await server.usage()).micros - before.micros) / count };
  };
  const rounds = [];
  for (let i = 0; i < 9; i++) rounds.push([await round(serve, RESULT), await round(echo, "T-1001")]);
  const warm = (pick) => median(rounds.slice(2).map(pick));
  yield { name: "Tool calls that `serve` answers", value: warm(([ours]) => ours.rate), unit: "/s" };
  yield { name: "Requests that a bare node:http echo answers", value: warm(([, bare]) => bare.rate), unit: "/s" };
  yield { name: "`serve` against the echo", value: warm(([a, b]) => (100 * a.rate) / b.rate), unit: "%", atLeast: 80 };
  yield {
    name: "The same, by CPU time for each call",
    value: warm(([a, b]) => (100 * b.micros) / a.micros),
    unit: "%",
  };
}

async function addedLatency(serve, proxy, wanted) {
  const [direct, through] = [[], []];
  await calls(proxy.url, 5000, CONNECTIONS, wanted);
  for (let i = 0; i < 5; i++) {
    await calls(serve.url, 500, 1, RESULT, (ms) => direct.push(ms));
    await calls(proxy.url, 500, 1, wanted, (ms) => through.push(ms));
  }
  return { value: median(through) - median(direct), unit: "ms", atMost: 1 };
}

async function* memory(servers) {
  const { url } = servers["the proxy"];
  const usage = () => Promise.all(Object.values(servers).map((server) => server.usage(true)));
  const growth = (when, before, after, atMost) =>
    Object.keys(servers).map((name, i) => {
      return { name: `Memory that ${name} gains ${when}`, value: after[i].held - before[i].held, unit: "MiB", atMost };
    });
  await calls(url, 20_000, CONNECTIONS, RESULT);
  const idle = await usage();
  const sockets = await streams(url, 1000);
  const listening = await usage();
  yield* growth("with 1,000 open streams", idle, listening, 50);
  await calls(url, 1_000_000, CONNECTIONS, RESULT);
  const loaded = await usage();
  if (sockets.some((socket) => socket.destroyed)) throw new Error("a stream was closed");
  yield* growth("over a million calls, with those open", listening, loaded, 2);
  for (const [i, name] of Object.keys(servers).entries())
    yield { name: `Resident memory of ${name} by then`, value: loaded[i].resident, unit: "MiB" };
  for (const socket of sockets) socket.destroy();
  await calls(url, 5000, CONNECTIONS, RESULT);
  yield* growth("in all, once they have closed", idle, await usage(), 4);
}

export default async function* rows() {
  const [serve, echo] = [await start(MAIN, "serve"), await start(here("echo.js"))];
  const proxy = await start(here("proxy.js"), serve.url);
  const faulty = await start(here("proxy.js"), serve.url, "invalid-output");
  try {
    yield* throughput(serve, echo);
    yield { name: "Latency that the proxy adds, at the median", ...(await addedLatency(serve, proxy, RESULT)) };
    yield { name: "The same, while it rewrites each result", ...(await addedLatency(serve, faulty, "unexpected")) };
    yield* memory({ "`serve`": serve, "the proxy": proxy });
  } finally {
    for (const server of [serve, echo, proxy, faulty]) server.stop();
  }
}
