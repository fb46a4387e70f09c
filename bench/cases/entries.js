// The entry points, each as a whole process. Those for vitest and the wrappers' calls have their own cases.
import { catalog } from "../inputs.js";
import { ROOT, timeProcess } from "../measure.js";

const run = (scenarios) => `
import { run } from "mcp-firedrill";
if ((await run({ scenarios: ${JSON.stringify(scenarios)} })).status !== "pass") process.exit(1);`;

const mocked = (tools, listings) => `
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { MockServer } from "mcp-firedrill/msw";
import { setupServer } from "msw/node";
const mock = new MockServer({ url: "http://127.0.0.1:1/mcp", server: ${JSON.stringify(catalog(`mocked-${tools}.json`, undefined, tools))} });
setupServer(...mock.handlers).listen({ onUnhandledRequest: "error" });
const client = new Client({ name: "bench", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(mock.url)));
for (let i = 0; i < ${listings}; i++) if ((await client.listTools()).tools.length !== ${tools}) process.exit(1);
await client.close();`;

const invariants = (runs) => `
import { assertInvariants, digestOf } from "mcp-firedrill/invariants";
await assertInvariants(digestOf, { runs: ${runs} });`;

const sampled = (spans) => `
import { BasicTracerProvider, NoopSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { TailSampler } from "mcp-firedrill/traces";
const tracer = new BasicTracerProvider({ spanProcessors: [new TailSampler(new NoopSpanProcessor())] }).getTracer("bench");
for (let i = 0; i < ${spans}; i++) tracer.startSpan("call").end();`;

export default async function* rows() {
  const scripts = {
    "`run()`, 1 scenario": run(["healthy"]),
    "`run()`, 4 scenarios": run(["healthy", "expired-credentials", "dependency-timeout", "required-tool-removed"]),
    "`/msw`, 1 listing of 20 tools": mocked(20, 1),
    "`/msw`, 20 listings of 1,000 tools": mocked(1000, 20),
    "`/invariants`, 10 cases each": invariants(10),
    "`/invariants`, 100 cases each": invariants(100),
    "`/traces`, 100 spans": sampled(100),
    "`/traces`, 100,000 spans": sampled(100_000),
    "`/client` and `/server`, loading both": 'import "mcp-firedrill/client"; import "mcp-firedrill/server";',
  };
  for (const [name, script] of Object.entries(scripts)) {
    const value = timeProcess(process.execPath, ["--input-type=module", "-e", script], { cwd: ROOT, runs: 1 });
    yield { name, value, unit: "s" };
  }
}
