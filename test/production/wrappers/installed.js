// Run in a project that has installed the package named in the argument. It uses only that project's libraries.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(`${process.cwd()}/`);
const load = (entry) => import(pathToFileURL(require.resolve(`${process.argv[2]}/${entry}`)));
const [{ serverMetrics }, { instrumentClient, instrumentWorkflow }] = await Promise.all(
  ["server", "client", "traces"].map(load),
);
const { register } = require("prom-client");
const { trace, ProxyTracerProvider } = require("@opentelemetry/api");

// An API that is newer than the application's refuses the provider that the application has set.
const spans = [];
const noop = new ProxyTracerProvider().getTracer("none");
trace.setGlobalTracerProvider({ getTracer: () => ({ startSpan: (name) => spans.push(name) && noop.startSpan(name) }) });

await serverMetrics({ server: "desk" }).dependency("db")(() => 1);

// The validator is loaded only when a result is checked.
const client = {
  connect: async () => {},
  request: async () => ({ structuredContent: {} }),
  getServerCapabilities() {},
};
const agent = instrumentClient(client, { server: "desk", workflow: "support" });
await client.connect({ send: async () => {} });
agent.offer([{ name: "find", outputSchema: { type: "object", required: ["total"] } }]);
const workflow = instrumentWorkflow({ workflow: "support" });
await workflow.run(() => client.request({ method: "tools/call", params: { name: "find" } }));
agent.offer([{ name: "find", outputSchema: { type: "object" } }]);
await workflow.run(() => client.request({ method: "tools/call", params: { name: "find" } }));

const page = await register.metrics();
assert.match(page, /^mcp_downstream_duration_seconds_count{server="desk",dependency="db",.*} 1$/m);
assert.match(page, /^agent_workflow_runs_total{workflow="support",outcome="invalid_result"} 1$/m);
assert.match(page, /^agent_workflow_runs_total{workflow="support",outcome="ok"} 1$/m);
assert.equal(spans[0], "db");
