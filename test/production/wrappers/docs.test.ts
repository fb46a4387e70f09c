import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { fixture } from "../../mcp/probe/support.js";
import { collector } from "../../model/trace/collector.js";
import { folderWith, ROOT } from "../../support/cli.js";

/** A project with this package installed, and each example of the manual as a file. */
function projectOf() {
  const manual = ["instrumenting", "traces"]
    .map((page) => readFileSync(join(ROOT, `docs/guides/${page}.md`), "utf8"))
    .join("");
  const examples = [...manual.matchAll(/```js\n\/\/ (\S+)\n(.*?)```/gs)].map(([, name, text]) => [name, text]);
  const folder = folderWith({
    ...Object.fromEntries(examples),
    "steps.mjs": `export const findInvoice = () => {}, issueRefund = () => {}, askManager = () => true;
      export const askModel = () => ({ amount: 5, tokens: 120 });`,
    "invoices.mjs":
      'export const findInvoice = async () => { throw Object.assign(new Error(), { code: "ETIMEDOUT" }); };',
  });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/mcp-firedrill"), "junction");
  for (const scope of ["@modelcontextprotocol", "@opentelemetry"])
    symlinkSync(join(ROOT, "node_modules", scope), join(folder, "node_modules", scope), "junction");
  return folder;
}

test("the manual's server, agent and tracing run as they are printed", async () => {
  const cwd = projectOf();
  const { url, spans } = await collector();
  /** Gives the first two lines that it prints. Only the ports differ: it takes any that is free, and prints it. */
  const start = async (file) => {
    const env = { OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_BSP_SCHEDULE_DELAY: "50" };
    const child = spawn(
      process.execPath,
      ["--require", fixture("on-loopback.cjs"), "--import", "./tracing.mjs", file],
      {
        cwd,
        env,
        stdio: ["ignore", "pipe", "inherit"],
      },
    );
    onTestFinished(() => child.kill());
    const lines = [];
    for await (const line of createInterface(child.stdout)) if (lines.push(line.replace("port ", "")) === 2) break;
    return lines;
  };
  const scrape = (port) =>
    expect.poll(async () => (await fetch(`http://127.0.0.1:${port}/metrics`)).text(), { timeout: 60_000 });

  const [mcpPort, serverPort] = await start("server.mjs");
  await scrape(serverPort).toContain("mcp_auth_failures_total");
  const agent = join(cwd, "agent.mjs");
  writeFileSync(agent, readFileSync(agent, "utf8").replace("8080", mcpPort));
  const [verdict, agentPort] = await start("agent.mjs");
  expect(verdict).toBe("converged");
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

test("so does its workflow", () => {
  const cwd = projectOf();
  const output = (...args) => execFileSync(process.execPath, args, { cwd, encoding: "utf8" });
  expect(output("refund.mjs").split("\n")).toEqual(
    expect.arrayContaining([
      'agent_workflow_runs_total{workflow="refunds",outcome="ok"} 1',
      'agent_workflow_billed_units_total{workflow="refunds"} 120',
      'agent_approval_wait_seconds_count{workflow="refunds",decision="approved"} 1',
    ]),
  );
});
