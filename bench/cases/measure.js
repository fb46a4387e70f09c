import { measure } from "../../dist/src/model/metrics/measure.js";
import { parseConfig } from "../../dist/src/setup/config/load.js";

const [MINUTE, DAY] = [60_000, 86_400_000];
const LAYERS = ["dependency", "handler", "http", "client", "workflow"];

/** Two calls a second through five layers, over six tools and two replicas, with a check every 30 s. */
function recordingOf(duration) {
  const kinds = Array.from({ length: 60 }, (_, i) => ({
    layer: LAYERS[i % 5],
    actor: "agent",
    method: "tools/call",
    tool: `tool_${Math.floor(i / 10)}`,
    outcome: "ok",
    httpStatus: 200,
    replica: `replica-${i % 2}`,
  }));
  const rows = duration / 100;
  const end = Float64Array.from({ length: rows }, (_, row) => row * 100);
  const targets = [
    ["server", "replica-0"],
    ["server", "replica-1"],
    ["monitor", "edge"],
    ["agent", "agent"],
  ];
  const check = {
    type: "check",
    vantage: "edge",
    outcome: "ok",
    live: true,
    ready: true,
    contract_ok: true,
    synthetic_ok: true,
    findings: [],
  };
  return {
    server: "bench",
    environment: "bench",
    duration,
    exchanges: {
      kinds,
      kind: Uint16Array.from(end, (_, row) => row % kinds.length),
      start: end.map((time, row) => time - 20 - ((row * 7919) % 200)),
      end,
      responseBytes: new Uint32Array(rows).fill(500),
      weight: new Uint32Array(rows).fill(1),
    },
    events: [
      ...targets.map(([exporter, instance]) => ({ type: "target", exporter, instance, up: true, at: -1 })),
      ...Array.from({ length: duration / 30_000 }, (_, i) => ({
        ...check,
        startedAt: i * 30_000,
        at: i * 30_000 + 99,
      })),
    ],
  };
}

export default async function* () {
  const config = parseConfig({ file: "firedrill.yaml", text: "intervals: { scrape: 30s }" }, { rules: ["unread"] });
  const healthy = recordingOf(30 * MINUTE);
  const past = (name) => (/^(mcp_requests|agent_workflow_outcomes)_total$/.test(name) ? 3 * DAY : 30 * MINUTE);
  for (const [name, duration, runs, atMost] of [
    ["70 minutes", 70 * MINUTE, 200, 10],
    ["3 days", 3 * DAY, 1, 1000],
  ]) {
    const recording = recordingOf(duration);
    const start = performance.now();
    for (let run = 0; run < runs; run++) measure(recording, healthy, config, { epoch: 0, phase: 0, past });
    const value = (performance.now() - start) / runs;
    yield {
      name: `Measure ${name} (${duration / 100} exchanges) as every reference family`,
      value,
      unit: "ms",
      atMost,
    };
  }
}
