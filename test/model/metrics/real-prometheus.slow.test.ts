import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { formatSeries } from "../../../src/prometheus/promql/labels.js";
import { loadConfig } from "../../../src/setup/config/load.js";
import { folderWith } from "../../support/cli.js";
import { has, tool } from "../../support/needs.js";
import { MINUTE, measured, recordingOf } from "./recordings.js";

const SCRAPE = `# TYPE calls_total counter
calls_total{tool="Search",job="inner",secret="s"} 1
calls_total{tool="noisy",job="inner",secret="s"} 1
# TYPE took_seconds histogram
${["0.00001", "1", "2.50", "1000000", "+Inf"].map((le) => `took_seconds_bucket{le="${le}"} 2`).join("\n")}
took_seconds_sum 1
took_seconds_count 2
`;

const prometheusYml = (address) => `
global: { scrape_interval: 1s }
scrape_configs:
  - job_name: mcp
    static_configs: [{ targets: ["${address}"], labels: { zone: eu-1 } }]
    relabel_configs: [{ source_labels: [zone], regex: "(.*)-.*", target_label: region }]
    metric_relabel_configs:
      - { source_labels: [__name__, tool], regex: "calls_total;no.*", action: drop }
      - { source_labels: [__name__], regex: "took_seconds_sum", action: Drop }
      - { regex: secret, action: labeldrop }
      - { source_labels: [tool], target_label: lower, action: lowercase }
      - { source_labels: [tool, zone], separator: "/", target_label: shard, modulus: 1000, action: hashmod }
      - { regex: "(reg)ion", replacement: "\${1}_copy", action: labelmap }
      - { source_labels: [__name__], regex: "calls_(.*)", target_label: __name__, replacement: "mcp_calls_$1" }
      - { target_label: zone, replacement: "" }
`;

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${server.address().port}`;
}

describe.skipIf(!has.tools)("the real Prometheus", () => {
  test.for([2, 3])("%d stores a scrape under the labels that we give it", { timeout: 60_000 }, async (major) => {
    const exporter = createServer((_, response) =>
      response.setHeader("content-type", "text/plain; version=0.0.4").end(SCRAPE),
    );
    onTestFinished(() => exporter.close());
    const folder = folderWith({
      "prometheus.yml": prometheusYml(await listen(exporter)),
      "metrics.txt": SCRAPE,
      "firedrill.yaml": `{ rules: x, prometheus: prometheus.yml, sample: metrics.txt,
        metrics: { calls_total: { count: handler, labels: { tool: $tool } }, took_seconds: { time: handler } } }`,
    });
    const spare = createServer();
    const address = await listen(spare);
    spare.close();
    const flags = [
      "--config.file=prometheus.yml",
      `--web.listen-address=${address}`,
      `--storage.tsdb.path=${folder}/data`,
    ];
    const prometheus = spawn(tool("prometheus", major), flags, { cwd: folder, stdio: "ignore" });
    onTestFinished(() => prometheus.kill("SIGKILL"));

    const stored = await vi.waitFor(
      async () => {
        const query = encodeURIComponent('{__name__=~".+", __name__!~"scrape_.*"}');
        const { data } = await (await fetch(`http://${address}/api/v1/query?query=${query}`)).json();
        expect(data.result.length).toBeGreaterThan(1);
        return data.result.map(({ metric }) => formatSeries(metric));
      },
      { timeout: 50_000, interval: 250 },
    );

    const recording = recordingOf(30 * MINUTE, [
      { end: 1, tool: "Search" },
      { end: 2, tool: "noisy" },
    ]);
    const ours = measured(recording, recording, loadConfig({ config: join(folder, "firedrill.yaml"), major }));
    expect(Object.keys(ours).sort()).toEqual(stored.sort());
  });
});
