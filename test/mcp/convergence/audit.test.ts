import { expect, test } from "vitest";
import { audit } from "../../../src/mcp/convergence/audit.js";
import { evidenceIn } from "../../../src/mcp/convergence/evidence.js";
import { firedrill } from "../../support/cli.js";

const at = (time) => `2027-01-01T10:${time}Z`;
const converged = {
  protocolVersion: "2025-11-25",
  listChanged: true,
  observedAt: at("05:00"),
  notificationAt: at("00:00"),
  discoveryStartedAt: at("00:01"),
  discoveryCompletedAt: at("00:02"),
  pages: [
    { cursor: null, nextCursor: "p2" },
    { cursor: "p2", nextCursor: null },
  ],
  projection: "v1",
  discoveredDigest: "sha256:a",
  clientDigest: "sha256:a",
  serverDigest: null,
};
const chain = (...links) => ({ pages: links.map(([cursor, nextCursor]) => ({ cursor, nextCursor })) });
const modern = { protocolVersion: "2026-07-28" };
const cached = (...ttls) => ({
  ...modern,
  pages: converged.pages.map((page, index) => ({ ...page, ttlMs: ttls[index], receivedAt: at("00:02") })),
});
const streams = (...spans) => ({
  subscriptions: spans.map(([from, to]) => ({ acknowledgedAt: from && at(from), closedAt: to && at(to) })),
});

test.each([
  ["converged", /signalled/, {}],
  ["unverifiable", /No discovery/, { discoveryStartedAt: null, clientDigest: "sha256:b" }],
  ["incomplete", /never completed/, { discoveryCompletedAt: null, clientDigest: "sha256:b" }],
  ["incomplete", /an earlier one/, { discoveryStartedAt: at("04:00") }],
  ["converged", /complete/, { discoveryStartedAt: at("00:02") }],
  ["incomplete", /no pages/, chain()],
  ["incomplete", /first page/, chain(["", null])],
  ["incomplete", /gap/, chain([null, "a"], ["b", null])],
  ["incomplete", /loops/, chain([null, "a"], ["a", "a"], ["a", null])],
  ["incomplete", /loops/, chain([null, null], [null, null])],
  ["incomplete", /never followed/, chain([null, ""])],
  ["converged", /complete/, chain([undefined, ""], ["", undefined])],
  ["stale", /since the last change/, { notificationAt: at("00:01") }],
  ["stale", /since the last change/, { notificationAt: "2027-01-01T09:00:01.5-01:00" }],
  ["converged", /complete/, { notificationAt: at("00:01.0001"), discoveryStartedAt: at("00:01.0009") }],
  ["stale", /other tools/, { clientDigest: "sha256:b" }],
  ["stale", /differs from the client's\.$/, { discoveredDigest: null, serverDigest: "sha256:b" }],
  ["stale", /ttlMs .* permits/, { ...cached(1e6, 1e6), serverDigest: "sha256:b" }],
  ["stale", /notification\.$/, { ...cached(1e6, 1e6), notificationAt: at("01:00") }],
  ["unverifiable", /discovered digest/, { discoveredDigest: null }],
  ["unverifiable", /client's digest/, { clientDigest: undefined }],
  ["unverifiable", /does not declare/, { listChanged: false, ...streams(["00:00"]) }],
  ["unverifiable", /no notification stream/, modern],
  ["unverifiable", /no notification stream/, streams()],
  ["unverifiable", /no notification stream/, streams([null])],
  ["unverifiable", /no notification stream/, streams(["00:00", "01:00"], ["01:00"])],
  ["converged", /signalled/, { ...modern, ...streams(["00:01", "06:00"]) }],
  ["converged", /maxAgeMs/, { listChanged: false, maxAgeMs: 299_001 }],
  ["unverifiable", /maxAgeMs has passed/, { listChanged: false, maxAgeMs: 299_000 }],
  ["converged", /ttlMs/, cached(298_001, 1e6)],
  ["unverifiable", /no ttlMs/, cached(1e6, 298_000)],
  ["unverifiable", /no ttlMs/, cached(1e6, undefined)],
])("%s, %s: %j", (verdict, reason, change) => {
  expect(audit({ ...converged, ...change })).toEqual({
    verdict,
    reason: expect.stringMatching(reason),
    next: expect.any(String),
  });
});

const run = (change) =>
  firedrill(["audit", "-", "--json"], { input: JSON.stringify({ ...converged, ...change }, null, 1) });

test.each([
  [0, "converged", {}],
  [1, "stale", { clientDigest: "sha256:b" }],
  [1, "incomplete", chain()],
  [3, "unverifiable", modern],
])("the command exits %i for %s", async (exit, verdict, change) => {
  const { code, json } = await run(change);
  expect([code, json.verdict]).toEqual([exit, verdict]);
});

test.each([
  [{ observedAt: "2027-02-30T10:00:00Z" }, /:4:\d+: observedAt must be an RFC 3339 time/],
  [{ notificationAt: "2027-01-01T10:00:00" }, /:5:\d+: notificationAt must be .* offset/],
  [{ listChanged: "maybe" }, /:3:\d+: listChanged must be true or false/],
  [{ listChanged: undefined }, /:1:1: listChanged is missing/],
  [{ notifcationAt: at("04:00") }, /:22:\d+: unknown key .*\n.*"notificationAt"/],
  [chain([null, 2]), /:11:\d+: pages.0.nextCursor must be a string/],
  [{ observedAt: at("00:00") }, /:6:\d+: discoveryStartedAt is later/],
])("the command refuses %j", async (change, message) => {
  const { code, stderr } = await run(change);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test.each([
  ["discoveryCompletedAt", { discoveryCompletedAt: at("05:01") }],
  ["pages.0.receivedAt", { pages: [{ ttlMs: 1, receivedAt: at("05:01") }] }],
])("%s may not lie in the future", (name, edit) => {
  expect(evidenceIn({ ...converged, ...edit }).message).toBe(`${name} is later than observedAt`);
});
