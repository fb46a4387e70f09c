import { join } from "node:path";
import { expect, test } from "vitest";
import { exposureIn, secretChecks } from "../../../src/check/judge/secrets.js";
import { runScenarios as run } from "../../../src/testing/run-scenarios.js";
import { TOOLS } from "../../production/wrappers/desk.js";
import { folderWith } from "../../support/cli.js";
import { recorded, rowsOf, runsOf } from "../../support/record.js";

const secrets = {
  token: "made-up-token-1",
  arguments: "made-up-argument",
  results: "made-up-result-1",
  errors: "made-up-error-1",
};
const scenario = (more) => JSON.stringify({ protocols: ["2026-07-28"], secrets, expect: [{ outcome: "ok" }], ...more });
const hanging = { duration: "4m", faults: [{ fault: "dependency-hangs", at: "1m", for: "1m" }] };

async function resultOf(text) {
  const folder = folderWith({ "leak.yaml": text });
  const [result] = (await run({ scenarios: [join(folder, "leak.yaml")] })).scenarios;
  return { ...result, by: Object.fromEntries(result.expectations.map((one) => [one.expected, one])) };
}

test("a traced run has whole traces on its own clock, the same for one seed, and the same traffic as an untraced one", async () => {
  const protocols = ["2025-11-25"];
  const texts = [scenario({ ...hanging, protocols }), scenario({ ...hanging, protocols, secrets: undefined })];
  const [first, again, reseeded, plain] = (
    await recorded([...runsOf(texts[0]), ...runsOf(texts[0]), ...runsOf(texts[0], { seed: 2 }), ...runsOf(texts[1])])
  ).map(({ recording }) => recording);
  const { spans, planted } = first.traced;
  expect(planted.toSorted()).toEqual(Object.keys(secrets).sort());
  expect(again.traced).toEqual(first.traced);
  expect(reseeded.traced.spans[0].traceId).not.toBe(spans[0].traceId);
  expect(plain.traced).toBeUndefined();
  expect(rowsOf(first, { layer: "workflow" })).toEqual(rowsOf(plain, { layer: "workflow" }));

  const lineOf = (span) => (span ? [...lineOf(spans.find(({ spanId }) => spanId === span.parentId)), span] : []);
  const line = lineOf(spans.find(({ attributes, error }) => attributes["peer.service"] && error));
  expect(line.map(({ kind, error }) => [kind, error])).toEqual([
    ["CLIENT", "tool_error"],
    ["SERVER", "dependency_timeout"],
    ["CLIENT", "dependency_timeout"],
  ]);
  expect(new Set(line.map(({ traceId }) => traceId)).size).toBe(1);
  expect(line[2].end - line[2].start).toBe(5001);
  expect(line[0].start).toBeGreaterThan(59_000);
  expect(line[0].start).toBeLessThan(120_000);
  expect(spans.length).toBeLessThan(rowsOf(first).length / 5);
});

test("a secret that does get out fails each of the five sinks, and is not repeated", async () => {
  // A tool's name is the one thing that every sink rightly holds.
  const name = `find_${secrets.results}`;
  const { status, brokenLink, by } = await resultOf(
    scenario({
      secrets: { results: secrets.results },
      server: {
        name: "desk",
        synthetic: "status",
        tools: [{ name: "status" }, { name, outputSchema: TOOLS[1].outputSchema }],
      },
      faults: [
        { fault: "tool-removed", tool: name, at: "10m", for: "20m" },
        { fault: "invalid-output", tool: name, at: "30m", for: "20m" },
      ],
    }),
  );
  expect([status, brokenLink]).toEqual(["fail", "evidence"]);
  for (const sink of ["span", "label", "log", "notification", "report"]) {
    const { status, message } = by[`no secret in a ${sink}`];
    expect([status, message]).toEqual(["fail", expect.stringContaining(`a ${sink} holds the secret of results (at `)]);
    expect(message).not.toContain(secrets.results);
  }
});

test("a leak into the report alone fails the run", async () => {
  const result = await resultOf(
    scenario({ duration: "2m", secrets: { token: secrets.token }, about: secrets.token.toUpperCase() }),
  );
  expect(result).toMatchObject({ status: "fail", brokenLink: "evidence" });
  expect(result.expectations.map(({ status }) => status)).toMatchObject([
    "pass",
    "pass",
    "pass",
    "pass",
    expect.not.stringMatching("fail"),
    "fail",
  ]);
});

test("a secret that no traffic carried fails at the wire", async () => {
  const { brokenLink, by } = await resultOf(scenario({ duration: "2m" }));
  expect([brokenLink, by["secret in errors"].status, by["secret in results"]]).toEqual(["wire", "fail", undefined]);
});

test("with nothing to search, the result is unknown", () => {
  const [{ plan }] = runsOf(scenario({ secrets: { token: secrets.token } }));
  const empty = { exchanges: { kinds: [] }, events: [] };
  for (const traced of [undefined, { spans: [], log: [], planted: ["token"] }]) {
    const record = { plan, seen: { exposure: exposureIn({ ...empty, traced }, plan) }, timeline: { alerts: [] } };
    expect(secretChecks(record).map(({ status }) => status)).toEqual(["unknown", "unknown", "unknown", "untested"]);
  }
});

test.each([
  [{ secrets: { token: "short" } }, "12 to 100"],
  [{ secrets: {} }, "needs one of"],
  [{ credentials: { token: "abc" } }, "does not go with credentials"],
])("refuses %j", (more, message) => {
  expect(() => runsOf(scenario(more))).toThrow(message);
});
