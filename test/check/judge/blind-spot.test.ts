import { expect, test } from "vitest";
import { symptomOf } from "../../../src/check/run/symptom.js";
import { declare } from "../../../src/model/metrics/family.js";
import { blindSpot } from "../../../src/report/explain/blind-spot.js";

const family = (name, source, measure, more = {}) => declare({ name, help: "", source, measure, ...more });
const calls = family("calls_total", "handler", "count");
const codes = family("http_total", "http", "count", { labels: { code: "$http_status" } });
const seconds = family("call_seconds", "handler", "time");

function reason(failures, events, read) {
  const kinds = failures.map((kind) => ({ actor: "agent", transport: "http", errorCode: 0, httpStatus: 200, ...kind }));
  const recording = { events, exchanges: { kinds, kind: kinds.map((_, i) => i) } };
  return blindSpot(
    symptomOf({ recording, healthy: { exchanges: { kinds: [] } } }),
    events,
    read,
    [calls, codes, seconds],
    "page",
  );
}

test("a counter that merely slows doesn't show a failure", () => {
  expect(reason([{ layer: "http", outcome: "auth_invalid_token", httpStatus: 401 }], [], [calls])).toBe(
    "a 401 is refused at the http layer, before any handler; your page rules read only calls_total, which counts requests at the handler layer; http_total would show it",
  );
});

test("where no call fails, only a clear change of pace shows", () => {
  const kinds = [{ actor: "agent", layer: "client", method: "tools/call", outcome: "ok" }];
  const taking = (ms) => ({
    events: [],
    duration: 60_000,
    exchanges: { kinds, kind: [0], start: [0], end: [ms], weight: [1] },
  });
  const reasonAt = (ms) =>
    blindSpot(symptomOf({ recording: taking(ms), healthy: taking(100) }), [], [seconds], [seconds], "page");
  expect(reasonAt(105)).not.toContain("shows");
  expect(reasonAt(6000)).toContain("where it shows");
});

test("a latency metric shows a timeout, and not an error", () => {
  expect(reason([{ layer: "handler", outcome: "dependency_timeout" }], [], [seconds])).toContain("where it shows");
  expect(reason([{ layer: "handler", outcome: "tool_error" }], [], [seconds])).not.toContain("show");
});

test("the probe's own calls don't make a contract fault show in the server's metrics", () => {
  expect(reason([], [{ type: "check", outcome: "contract_mismatch" }], [seconds])).toMatch(
    /takes a probe.*read only[^;]*$/,
  );
});
