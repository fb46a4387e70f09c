// A whole calibration, of a small server whose metrics page is short or long.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { listenOnLoopback } from "../../dist/src/real/stack/loopback.js";
import { listOf, saved } from "../inputs.js";
import { MAIN, ROOT, scratch } from "../measure.js";

const tools = ["lookup", "hours"].map((name) => ({
  name,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: true },
}));
const OPENING = { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };

/** A tenth of the other series rise with every scrape. */
function server(series) {
  const calls = new Map();
  let scrapes = 0;
  const family = (index) => {
    const lines = listOf(
      Math.min(series, 500),
      (i) => `other_${index}_total{shard="${i}",zone="eu"} ${i % 10 ? 7 : scrapes * 3}`,
    );
    return `# TYPE other_${index}_total counter\n${lines.join("\n")}\n`;
  };
  return createServer(async (request, response) => {
    if (request.url === "/metrics") {
      scrapes++;
      const own = [...calls].map(([labels, count]) => `calls_total{${labels}} ${count}\n`).join("");
      return response.end(`# TYPE calls_total counter\n${own}${listOf(Math.ceil(series / 500), family).join("")}`);
    }
    const { id, method, params } = await text(request)
      .then(JSON.parse)
      .catch(() => ({}));
    const isError = params?.arguments?.fail === true || !tools.some(({ name }) => name === params?.name);
    const result = { initialize: OPENING, "tools/list": { tools }, "tools/call": { content: [], isError } }[method];
    if (!result) return response.writeHead(method && id === undefined ? 202 : 400).end();
    const labels = `tool="${params?.name}",status="${isError ? "error" : "ok"}"`;
    if (method === "tools/call") calls.set(labels, (calls.get(labels) ?? 0) + 1);
    response.setHeader("content-type", "application/json").end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
}

export default async function* () {
  for (const series of [50, 50_000]) {
    const { url, close } = await listenOnLoopback(server(series));
    const config = saved(`calibrate-${series}/firedrill.yaml`, "format: 1\n");
    const PEAK_FILE = join(scratch, "peak");
    const args = [
      ...[
        "--require",
        join(ROOT, "bench/report-peak.cjs"),
        MAIN,
        "calibrate",
        `${url}/mcp`,
        "--yes",
        "--config",
        config,
      ],
      ...["--metrics", `${url}/metrics`, "--failing-call", "lookup", "--failing-arguments", '{"fail":true}'],
    ];
    const began = performance.now();
    await promisify(execFile)(process.execPath, args, { env: { ...process.env, PEAK_FILE } }).finally(close);
    const name = `\`calibrate\`, a page of ${series.toLocaleString("en")} series`;
    yield { name, value: (performance.now() - began) / 1000, unit: "s", atMost: 60 };
    yield { name: `${name}, peak memory`, value: Number(readFileSync(PEAK_FILE, "utf8")) / 1024, unit: "MB" };
    if (!readFileSync(config, "utf8").includes("is_error: failure")) throw new Error("calls_total was not measured");
  }
}
