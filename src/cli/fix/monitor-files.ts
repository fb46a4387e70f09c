// What a team needs to start `monitor`, made from the reference monitoring.

import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { parse } from "yaml";
import { shippedPath } from "../../base/package-root.js";
import { InputError } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { createText } from "../../base/write.js";
import { monitorRules } from "../../check/fix/monitor-rules.js";
import { documentOf } from "../../check/fix/yaml-text.js";
import type { Monitoring } from "../../check/run/monitoring.js";
import { parseData } from "../../mcp/catalog/json-file.js";

import { isDefinition } from "../../setup/scenario/server.js";

const NAMES = ["monitor.yaml", "scrape-job.yml", "rules.yml"];

export function refuseOverwriting(folder: string): void {
  const file = NAMES.map((name) => join(folder, name)).find(existsSync);
  if (file) throw new InputError({ file, message: "this is already there", next: "Give --monitor another folder." });
}

/** The files, and the steps that are left to the team. */
export function writeMonitorFiles(folder: string, monitoring: Monitoring): { files: string[]; steps: string[] } {
  const { server, metrics } = monitoring.config;
  const reference = parse(readSource(shippedPath("monitoring", "prometheus.yml")).text) as {
    scrape_configs: { job_name: string }[];
  };
  const job = reference.scrape_configs.filter(({ job_name }) => job_name === "mcp-monitor");
  const own = server !== undefined && isManifest(server) ? server : undefined;
  const manifest = own ?? join(folder, "manifest.yaml");
  const watched = {
    [metrics.target.job ?? "mcp-server"]: { url: "http://127.0.0.1:3000/mcp", manifest: relative(folder, manifest) },
  };
  const texts = [
    String(documentOf({ servers: watched })),
    String(documentOf({ scrape_configs: job })),
    monitorRules(monitoring),
  ];
  const files = NAMES.map((name) => join(folder, name));
  for (const [i, file] of files.entries()) createText(file, texts[i]!);
  const [config, scrape, rules] = files;
  const shipped = (...parts: string[]): string => relative(".", shippedPath(...parts)) || ".";
  return {
    files,
    steps: [
      ...(own ? [] : [`Write the manifest: mcp-firedrill snapshot URL -o ${manifest}`]),
      `Give ${manifest} its required and forbidden tools, and a \`synthetic\` call.`,
      `Put the server's URL in ${config}, with its \`health\` URLs and each replica under \`vantages\`. Try it: mcp-firedrill monitor --config ${config}`,
      `Build its image: docker build -t mcp-monitor ${shipped()}`,
      `On Kubernetes, install it with the Helm chart in ${shipped("monitoring")}, with \`--set rules=false\`. ${shipped("docs", "guides", "deploying.md")} has the steps.`,
      `Have Prometheus scrape it, by the chart's ServiceMonitor or as ${scrape} says, and load ${rules}.`,
      `In firedrill.yaml, add \`monitor\` to \`profiles\`, ${metrics.sample ? "a scrape of the monitor to `sample`, " : ""}and ${rules} to \`rules\`.`,
    ],
  };
}

function isManifest(path: string): boolean {
  return existsSync(path) && !isDefinition(parseData(readSource(path)).value);
}
