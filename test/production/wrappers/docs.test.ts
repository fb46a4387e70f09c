import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { listenOnLoopback } from "../../../src/real/stack/loopback.js";
import { collector } from "../../model/trace/collector.js";
import { folderWith, ROOT } from "../../support/cli.js";

async function freePorts(count) {
  const servers = await Promise.all(Array.from({ length: count }, () => listenOnLoopback(createServer())));
  for (const { close } of servers) close();
  return servers.map(({ url }) => new URL(url).port);
}

/** A project with this package installed, and each example of the manual as a file. Only the ports differ. */
function projectOf(ports) {
  const manual = ["instrumenting", "traces"]
    .map((page) => readFileSync(join(ROOT, `docs/${page}.md`), "utf8"))
    .join("");
  const examples = [...manual.matchAll(/```js\n\/\/ (\S+)\n(.*?)```/gs)].map(([, name, text]) => [
    name,
    text.replace(/8080|9465|9466/g, (port) => ports[port]),
  ]);
  const folder = folderWith({
    ...Object.fromEntries(examples),
    "invoices.mjs": 'export const findInvoice = async () => { throw new Error("the query timed out"); };',
  });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/mcp-firedrill"), "junction");
  for (const scope of ["@modelcontextprotocol", "@opentelemetry"])
    symlinkSync(join(ROOT, "node_modules", scope), join(folder, "node_modules", scope), "junction");
  return folder;
}

test("the manual's server, agent and tracing run as they are printed", async () => {
  const [mcp, serverPort, agentPort] = await freePorts(3);
  const cwd = projectOf({ 8080: mcp, 9465: serverPort, 9466: agentPort });
  const { url, spans } = await collector();
  const start = (file) => {
    const env = { OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_BSP_SCHEDULE_DELAY: "50" };
    const child = spawn(process.execPath, ["--import", "./tracing.mjs", file], {
      cwd,
      env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    onTestFinished(() => child.kill());
    return child;
  };
  const scrape = (port) =>
    expect.poll(async () => (await fetch(`http://127.0.0.1:${port}/metrics`)).text(), { timeout: 60_000 });

  start("server.mjs");
  await scrape(serverPort).toContain("mcp_auth_failures_total");
  expect(String(await once(start("agent.mjs").stdout, "data"))).toBe("converged\n");
  await scrape(serverPort).toContain(
    'method="tools/call",tool="find_invoice",outcome="dependency_timeout",protocol="2026-07-28"} 1',
  );
  await scrape(agentPort).toContain('agent_workflow_outcomes_total{workflow="refunds",outcome="tool_error"} 1');

  const ancestry = (span) =>
    span ? [...ancestry(spans.find(({ spanId }) => spanId === span.parentSpanId)), span.name] : [];
  await expect
    .poll(() => ancestry(spans.find(({ name }) => name === "invoices-db")), { timeout: 60_000 })
    .toEqual(["task refunds", "tools/call find_invoice", "tools/call find_invoice", "invoices-db"]);
});
