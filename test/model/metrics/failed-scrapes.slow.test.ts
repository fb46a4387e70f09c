import { expect, test } from "vitest";
import { MINUTE } from "../../../src/base/duration.js";
import { measure } from "../../../src/model/metrics/measure.js";
import { referenceConfig } from "../../../src/setup/config/load.js";
import { recorded, runsOf } from "../../support/record.js";

test("while scrapes fail, the server's series are missing, and afterwards they have counted all along", async () => {
  const changes = "[{ at: 2m, stop: scrapes }, { at: 4m, start: scrapes }]";
  const [run] = await recorded(runsOf(`protocols: [2026-07-28]\nduration: 6m\nchanges: ${changes}\nexpect: [quiet]`));
  const options = {
    epoch: 0,
    phase: MINUTE / 2,
    past: (name) => (/^(up|mcp_requests_total)$/.test(name) ? 1 : undefined),
  };
  const samples = (recording, name, job) => {
    const { times, values } = measure(recording, run.healthy, referenceConfig(), options).find(
      ({ labels }) => labels.__name__ === name && labels.job === job && (labels.outcome ?? "ok") === "ok",
    );
    return [0.5, 1.5, 2.5, 3.5, 4.5].map((minutes) => values[times.indexOf(minutes * MINUTE)]);
  };
  expect(samples(run.recording, "up", "mcp-server")).toEqual([1, 1, 0, 0, 1]);
  expect(samples(run.recording, "up", "mcp-monitor")).toEqual([1, 1, 1, 1, 1]);
  const [a, b, , , e] = samples(run.healthy, "mcp_requests_total", "mcp-server");
  expect(e).toBeGreaterThan(0);
  expect(samples(run.recording, "mcp_requests_total", "mcp-server")).toEqual([a, b, undefined, undefined, e]);
});
