// The wrappers beside the metrics libraries that a service already has.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { metrics as globalMetrics } from "@opentelemetry/api";
import { PrometheusExporter } from "@opentelemetry/exporter-prometheus";
import { MeterProvider } from "@opentelemetry/sdk-metrics";
import { Registry } from "prom-client";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MODERN } from "../../../src/mcp/protocol/versions.js";
import { instrumentWorkflow } from "../../../src/production/wrappers/client.js";
import { serverMetrics } from "../../../src/production/wrappers/server.js";
import { formatLabels } from "../../../src/prometheus/promql/labels.js";
import { listenOnLoopback } from "../../../src/real/stack/loopback.js";
import { firedrill, folderWith, ROOT } from "../../support/cli.js";
import { has, tool } from "../../support/needs.js";
import { connected, serveDesk } from "./support.js";

test.each(["prom-client-14", "prom-client"])("the small package reports to the global registry of %s", async (copy) => {
  const cwd = folderWith({});
  const { file } = JSON.parse((await firedrill(["pack-wrappers", join(cwd, "a folder"), "--json"])).stdout);
  const installed = join(cwd, "node_modules/mcp-firedrill-wrappers");
  mkdirSync(installed, { recursive: true });
  execFileSync("tar", ["-xf", file, "-C", installed, "--strip-components=1"]);
  const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  expect(Object.keys(dependencies)).toEqual(["ajv", "ajv-formats", "canonicalize"]);
  expect(peerDependencies).toHaveProperty("prom-client");
  mkdirSync(join(cwd, "node_modules/@opentelemetry"));
  for (const name of [...Object.keys(dependencies), "@opentelemetry/api", "prom-client"])
    symlinkSync(
      join(ROOT, "node_modules", name === "prom-client" ? copy : name),
      join(cwd, "node_modules", name),
      "junction",
    );
  execFileSync(process.execPath, [join(ROOT, "test/production/wrappers/installed.js"), "mcp-firedrill-wrappers"], {
    cwd,
  });
});

test("pack-wrappers says where it cannot write", async () => {
  const { code, stderr } = await firedrill(["pack-wrappers", join(folderWith({ file: "" }), "file")]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("cannot be written")]);
});

const SAMPLE = /^(\w+)(?:\{(.*)\})? (\S+)$/gm;

/** Each series of a page, with its value, and without the labels that are empty. */
function seriesIn(page) {
  return new Map(
    [...page.matchAll(SAMPLE)].map(([, __name__, text = "", value]) => {
      const labels = [...text.matchAll(/(\w+)="([^"]*)"/g)].map((pair) => pair.slice(1)).filter(([, value]) => value);
      return [formatLabels({ __name__, ...Object.fromEntries(labels.sort()) }), Number(value)];
    }),
  );
}

/** The real SDK, and a scrape of its Prometheus exporter. */
async function openTelemetry() {
  const reader = new PrometheusExporter({ preventServerStart: true });
  const { url, close } = await listenOnLoopback(createServer((...both) => reader.getMetricsRequestHandler(...both)));
  onTestFinished(close);
  const options = { meter: new MeterProvider({ readers: [reader] }).getMeter("desk"), registry: undefined };
  return { options, scrape: async () => (await fetch(url)).text() };
}

/** A server, an agent and a workflow in one process. Gives the series before and after a minute's failures. */
async function minuteThrough({ options: library, scrape }) {
  const options = { ...library, deployment: "v42", region: "eu" };
  const { agent, task } = await connected(2, MODERN, (await serveDesk(2, {}, options)).url, options);
  const { run, approval } = instrumentWorkflow({ workflow: "support", ...options });
  const pages = [];
  for (const _ of ["before", "after"]) {
    for (const fault of ["none", "unfit", "invalid", "dependency", "dependency", "dependency"])
      await run(() => approval(() => true).then(() => task("find", { fault })));
    await agent.audit();
    pages.push(seriesIn(await scrape()));
  }
  return pages;
}

describe("through OpenTelemetry's SDK and its Prometheus exporter", () => {
  test("the series are prom-client's, with the name of the meter", async () => {
    const registry = new Registry();
    const [, expected] = await minuteThrough({ options: { registry }, scrape: () => registry.metrics() });
    const [, given] = await minuteThrough(await openTelemetry());
    const plain = (series) =>
      Object.fromEntries(
        [...series]
          .filter(([name]) => !name.includes("target_info"))
          // How long each call took differs.
          .map(([name, value]) => [
            name.replace(/, ?otel_scope_name="desk"/, ""),
            /seconds_(bucket|sum)/.test(name) ? "some" : value,
          ]),
      );
    expect(expected.size).toBeGreaterThan(200);
    expect(plain(given)).toEqual(plain(expected));
  });

  test.for(["ours", 2, 3])(
    "the reference rules page on them, with all that a page carries (%s)",
    async (major, { skip }) => {
      if (major !== "ours" && !has.tools) skip();
      const [before, after] = await minuteThrough(await openTelemetry());
      const input_series = [...after].map(([series, value]) => ({
        series,
        values: `${value}+${value - (before.get(series) ?? 0)}x30`,
      }));
      const carried = { protocol: MODERN, deployment: "v42", region: "eu" };
      const page = (alertname, exp_labels, annotations) => ({
        alertname,
        eval_time: "20m",
        exp_alerts: [
          {
            exp_labels: { severity: "page", ...exp_labels },
            exp_annotations: { ...carried, ...annotations, runbook_url: `https://p.example/user/${alertname}.md` },
          },
        ],
      });
      const alert_rule_test = [
        page(
          "MCPDependencyFailing",
          { server: "desk", dependency: "db", owner: "service", area: "server", tier: "cause" },
          {
            summary: "db fails 25% of the calls to desk",
            error_class: "dependency_failing",
            traces: '{ span.firedrill.server = "desk" && (status = error || duration > 5s) }',
          },
        ),
        page(
          "AgentErrorBudgetBurnFast",
          { workflow: "support", slo: "workflow", owner: "workflow", area: "workflow", tier: "symptom" },
          {
            summary: "support has spent 2% of its error budget within an hour",
            error_class: "tool_error",
            traces: '{ span.gen_ai.workflow.name = "support" && status = error }',
          },
        ),
      ];
      const tests = [{ interval: "1m", external_url: "https://p.example", input_series, alert_rule_test }];
      const text = JSON.stringify({ rule_files: [join(ROOT, "monitoring/rules/*.yml")], tests });
      const file = join(folderWith({ "otel.test.yml": text }), "otel.test.yml");
      if (major === "ours") expect(await firedrill(["rules", "test", file])).toMatchObject({ code: 0 });
      else expect(String(execFileSync(tool("promtool", major), ["test", "rules", file]))).toContain("SUCCESS");
    },
  );

  test("a meter that records nothing gives a warning, and one beside a registry is refused", () => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    const meter = globalMetrics.getMeter("too early");
    expect(serverMetrics({ server: "desk", meter }).registry).toBeUndefined();
    expect(warn).toHaveBeenCalledWith(expect.stringContaining("MeterProvider"), "McpFiredrillWarning");
    expect(() => serverMetrics({ server: "desk", meter, registry: new Registry() })).toThrow("not both");
    expect(() => serverMetrics({ server: "desk", region: 7 })).toThrow('"region" must be text');
  });
});
