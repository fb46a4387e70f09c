import { spawn } from "node:child_process";
import { once } from "node:events";
import { context, propagation, SpanKind, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { CompositePropagator, W3CBaggagePropagator, W3CTraceContextPropagator } from "@opentelemetry/core";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { instrumentWorkflow } from "../../../src/production/wrappers/client.js";
import { alerts } from "../../library/monitoring.js";
import { connected, PAIRS, samplesIn, serveDesk } from "../../production/wrappers/support.js";
import { firedrill, MAIN } from "../../support/cli.js";
import { collector } from "./collector.js";

const SECRET = "planted-4c1d90aa";
const finished = new InMemorySpanExporter();
trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(finished)] }));
propagation.setGlobalPropagator(
  new CompositePropagator({ propagators: [new W3CTraceContextPropagator(), new W3CBaggagePropagator()] }),
);
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
beforeEach(() => finished.reset());

const lineOf = (span) =>
  span
    ? [
        ...lineOf(
          finished.getFinishedSpans().find((one) => one.spanContext().spanId === span.parentSpanContext?.spanId),
        ),
        span,
      ]
    : [];
const dependencySpans = () => finished.getFinishedSpans().filter(({ name }) => name === "db");

test.each(PAIRS)(
  "client %i and server %i on %s make one trace to the dependency, with no secret",
  async (major, serverMajor, protocol) => {
    const { url, state, metrics } = await serveDesk(serverMajor, { calls: [] });
    const { agent, task } = await connected(major, protocol, url);
    const baggage = propagation.setBaggage(context.active(), propagation.createBaggage({ user: { value: SECRET } }));
    const faults = ["dependency", "invalid", "error"];
    const results = await context.with(baggage, () =>
      Promise.all(faults.map((fault) => task("find", { fault, text: SECRET }))),
    );
    expect(JSON.stringify(results)).toContain(SECRET);

    const lines = dependencySpans().map(lineOf);
    expect(new Set(lines.map(([root]) => root.spanContext().traceId)).size).toBe(3);
    const line = lines.find((spans) => spans.at(-1).status.code);
    expect(line.map(({ name, kind, attributes }) => [name, SpanKind[kind], attributes["error.type"]])).toEqual([
      ["task support", "INTERNAL", "tool_error"],
      ["tools/call find", "CLIENT", "tool_error"],
      ["tools/call find", "SERVER", "tool_error"],
      ["db", "CLIENT", "timeout"],
    ]);
    for (const { attributes } of line.slice(1, 3)) {
      expect(attributes).toMatchObject({
        "mcp.method.name": "tools/call",
        "mcp.protocol.version": protocol,
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "find",
        "jsonrpc.request.id": expect.stringMatching(/^\d$/),
        "network.transport": "tcp",
      });
    }
    for (const { arguments: args, _meta } of state.calls) {
      expect(Object.keys(args)).toEqual(["fault", "text"]);
      expect(Object.keys(_meta)).toEqual(["traceparent"]);
    }
    const spans = finished
      .getFinishedSpans()
      .map(({ name, attributes, events, status, links }) => [name, attributes, events, status, links]);
    const labels = await Promise.all([metrics, agent].map(({ registry }) => samplesIn(registry)));
    expect(JSON.stringify([spans, labels, agent.evidence()])).not.toContain(SECRET);
  },
);

test("a run is one trace, with its wait for approval, and each page's search finds it", async () => {
  const { agent, task } = await connected(2, PAIRS[3][2], (await serveDesk(2)).url);
  const { run, approval } = instrumentWorkflow({ workflow: "support", registry: agent.registry });
  finished.reset();
  await run(async ({ bill }) => {
    bill(7);
    await task("find", { fault: "unfit" });
    if (await approval(() => true)) await task("find", { fault: "dependency" });
  });
  const spans = finished.getFinishedSpans();
  const named = (name) => spans.filter((span) => span.name === name);
  expect(lineOf(dependencySpans()[0])[0]).toMatchObject({
    name: "invoke_workflow support",
    attributes: { "firedrill.outcome": "protocol_error", "firedrill.attempts": 2, "firedrill.billed_units": 7 },
  });
  expect(lineOf(named("approval support")[0])).toMatchObject([
    { name: "invoke_workflow support" },
    { attributes: { "firedrill.decision": "approved" }, status: { code: 0 } },
  ]);
  const ofServer = named("tools/call find").filter(({ kind }) => kind === SpanKind.SERVER);
  expect(ofServer.map(({ status }) => status.code)).toEqual([0, 2]);

  for (const { name, labels, annotations } of alerts.filter(({ annotations }) => annotations.traces)) {
    const [, attribute] = /span\.(\S+) = /.exec(annotations.traces);
    const [span, value] = labels.owner === "service" ? [ofServer[1], "desk"] : [named("task support")[1], "support"];
    expect([span.attributes[attribute], span.status.code], name).toEqual([value, 2]);
  }
});

test("probe --traces sends a trace that the server continues", async () => {
  const [{ url }, traces] = [await serveDesk(2), await collector()];
  const call = ["--call", "find", "--arguments", JSON.stringify({ fault: "error", text: SECRET })];
  const { code } = await firedrill(
    ["probe", url, "--timeout", "1m", "--traces", traces.url, "--token-env", "T", ...call],
    { env: { T: SECRET } },
  );
  expect(code).toBe(1);
  const sent = Object.fromEntries(traces.spans.map((span) => [span.name, span]));
  expect(sent.check.status).toEqual({ code: 2, message: "tool_error" });
  expect(sent["tools/call find"].parentSpanId).toBe(sent.check.spanId);
  expect(lineOf(dependencySpans()[0])[0].parentSpanContext).toMatchObject({
    traceId: sent.check.traceId,
    spanId: sent["tools/call find"].spanId,
  });
  expect(JSON.stringify(traces.spans)).not.toContain(SECRET);
});

test("a collector that refuses changes no exit code, and a bad address is bad input", async () => {
  const [{ url }, traces] = [await serveDesk(2), await collector(400)];
  const probed = await firedrill(["probe", url, "--timeout", "1m", "--traces", traces.url]);
  expect(probed).toMatchObject({ code: 0, stderr: "The trace could not be sent.\n" });
  expect(await firedrill(["probe", url, "--traces", "collector:4318"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--traces needs"),
  });
});

test("monitor --traces sends its failed check before it stops", async () => {
  const [{ url }, traces] = [await serveDesk(2, { refusal: [401, {}] }), await collector()];
  const monitor = spawn(process.execPath, [MAIN, "monitor", url, "--listen", "0", "--traces", traces.url]);
  onTestFinished(() => monitor.kill("SIGKILL"));
  await Promise.all([once(monitor.stdout, "data"), once(monitor.stderr, "data")]);
  monitor.kill();
  await once(monitor, "exit");
  expect(traces.spans).toMatchObject([{ name: "check", status: { message: "auth_invalid_token" } }]);
  expect(traces.spans[0].attributes).toContainEqual({
    key: "firedrill.server",
    value: { stringValue: new URL(url).host },
  });
});
