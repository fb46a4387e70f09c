import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildManifest } from "../../dist/src/mcp/catalog/manifest.js";
import { createProber } from "../../dist/src/mcp/probe/prober.js";
import { Client } from "../../dist/src/mcp/protocol/client.js";
import { answerTo, ECHO } from "../../test/mcp/probe/servers/answers.js";
import { ROOT, scratch, timeFiredrill } from "../measure.js";

const catalog = (size) => Array.from({ length: size }, (_, i) => Object.freeze({ ...ECHO, name: `echo_${i}` }));
const nothing = () => {};
const clock = { now: () => 0, after: () => nothing };

/** A server that costs next to nothing, so that what is timed is the client. */
function endpointOf(tools) {
  const results = new Map();
  const headers = { "content-type": "application/json", "mcp-session-id": "s" };
  const send = ({ message }, respond) => {
    if (message?.id === undefined) respond({ status: 202, headers });
    else {
      if (!results.has(message.method)) results.set(message.method, answerTo(message, tools).result);
      respond({
        status: 200,
        headers,
        message: { jsonrpc: "2.0", id: message.id, result: results.get(message.method) },
      });
    }
    return nothing;
  };
  return { url: "http://mcp.test/mcp", send };
}

/** The CPU time of each of the `count` operations that `work` does. */
async function microseconds(count, work) {
  const start = process.cpuUsage();
  await work(count);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / count;
}

export default async function* rows() {
  for (const protocol of ["2025-11-25", "2026-07-28"]) {
    const tools = catalog(20);
    const options = { endpoint: endpointOf(tools), clock, protocol, timeout: 10_000, token: () => "token" };
    const client = new Client({ ...options, info: { name: "bench", version: "1" } });
    await client.connect();
    const params = { name: "echo_0", arguments: {} };
    const request = await microseconds(1_500_000, (count) => {
      for (let i = 0; i < count; i++) client.request("tools/call", params, nothing);
    });
    yield { name: `One simulated request, ${protocol}`, value: request, unit: "µs", atMost: 1 };

    const manifests = [buildManifest({ protocol, capabilities: { tools: {} }, tools })];
    const call = { tool: "echo_0", expect: { text: "héllo" } };
    const prober = createProber({ ...options, random: Math.random, vantage: "", call, manifests: () => manifests });
    const check = await microseconds(20_000, async (count) => {
      for (let i = 0; i < count; i++)
        if ((await prober.check()).check.outcome !== "ok") throw new Error("a check failed");
    });
    yield { name: `One simulated check of 20 tools, ${protocol}`, value: check, unit: "µs", atMost: 100 };
  }

  const odd = ["--", process.execPath, join(ROOT, "test/mcp/probe/servers/odd-stdio.js")];
  const small = timeFiredrill(["probe", "--call", "echo", ...odd, "none"]);
  yield { name: "`probe --call` of a small stdio server", value: small.seconds, unit: "s" };
  yield {
    name: "`snapshot` of a small stdio server",
    value: timeFiredrill(["snapshot", ...odd, "none"]).seconds,
    unit: "s",
  };
  const flooded = timeFiredrill(["probe", ...odd, "flood-bytes"], { code: 1, runs: 1 });
  yield { name: "`probe` of a server that floods: memory", value: flooded.megabytes, unit: "MB", atMost: 200 };

  const [tools, manifest] = ["tools.json", "manifest.yaml"].map((name) => join(scratch, name));
  const distinct = (tool, i) => ({
    ...tool,
    inputSchema: { type: "object", properties: { [`p${i}`]: { type: "string" } } },
  });
  writeFileSync(tools, JSON.stringify(catalog(1000).map(distinct)));
  const options = { env: { TOOLS_FILE: tools } };
  const written = timeFiredrill(["snapshot", "-o", manifest, ...odd, "none"], { ...options, runs: 1 });
  yield { name: "`snapshot` of 1,000 tools", value: written.seconds, unit: "s" };
  const gated = timeFiredrill(["probe", "--manifest", manifest, ...odd, "none"], options);
  yield { name: "`probe --manifest` of 1,000 tools", value: gated.seconds, unit: "s" };
}
