import { Registry } from "prom-client";
import { expect, onTestFinished, test } from "vitest";
import { REFERENCE } from "../../../src/model/metrics/reference.js";
import { promClientInstruments } from "../../../src/production/instruments/prom-client.js";
import { Exporter } from "../../../src/production/monitor/exporter.js";
import { ServerWatch } from "../../../src/production/monitor/server-watch.js";
import { wireServer } from "../../mcp/probe/support.js";

async function afterOneCheck(call) {
  const { url, seen } = await wireServer();
  const registry = new Registry();
  const exporter = new Exporter(
    REFERENCE.filter(({ exporter }) => exporter === "monitor"),
    promClientInstruments(registry),
  );
  const server = { name: "s", interval: 3_600_000, vantages: [{ target: { url, timeout: 60_000, call } }] };
  await new Promise((logged) => {
    const watch = new ServerWatch(server, "here", logged);
    onTestFinished(() => watch.stop(0));
    watch.start(exporter.feedFor({ server: "s", environment: "production" }), 0);
  });
  const series = (await registry.metrics()).split("\n").filter((line) => /^mcp_(ready|synthetic)/.test(line));
  return { series, calls: seen.filter(({ method }) => method === "tools/call").length };
}

test("a monitor calls a tool, and exports the result, only if it is given a call", async () => {
  const ready = 'mcp_ready{server="s",vantage="here"} 1';
  expect(await afterOneCheck(undefined)).toEqual({ calls: 0, series: [ready] });
  expect(await afterOneCheck({ tool: "echo" })).toEqual({
    calls: 1,
    series: [ready, 'mcp_synthetic_ok{server="s",vantage="here"} 1'],
  });
});
