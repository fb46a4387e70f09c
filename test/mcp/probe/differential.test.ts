import { expect, test } from "vitest";
import { LEGACY, MODERN, PROTOCOLS } from "../../../src/mcp/protocol/versions.js";
import { disagreements } from "./differential.js";
import { healthyResults, mutated, officialVerdicts, probeOf } from "./replies.js";

test.each(PROTOCOLS)("replies that use every field of %s pass", async (protocol) => {
  const results = JSON.parse(JSON.stringify(healthyResults(protocol)));
  expect(await probeOf(protocol, results)).toMatchObject({ check: { outcome: "ok" }, findings: [] });
  for (const method of Object.keys(results))
    expect(await officialVerdicts(protocol, results, method)).not.toContain(false);
});

test.each([LEGACY, MODERN])(
  "a sample of spoilt replies of %s is judged as the official clients judge it",
  async (protocol) => {
    expect((await disagreements(protocol, 50)).wrong).toEqual([]);
  },
);

test.each([
  [LEGACY, "initialize", "instructions", "initialize: instructions is null, not a string"],
  [MODERN, "server/discover", "instructions", "server/discover: instructions is null, not a string"],
  [LEGACY, "tools/call", "structuredContent", "tools/call: structuredContent is null, not an object"],
  [MODERN, "tools/call", "structuredContent", undefined],
  [MODERN, "tools/call", "content.0.annotations", "tools/call: content[0].annotations is null, not an object"],
  [MODERN, "tools/list", "tools.0.icons", 'tool "rich": icons is null, not a list'],
  [LEGACY, "prompts/list", "prompts.0.title", "prompts/list: item 1: title is null, not a string"],
])("under %s, a null in %s at %s gives: %s", async (protocol, method, path, detail) => {
  const { check } = await probeOf(protocol, mutated(protocol, { method, path: path.split("."), value: null }));
  expect(check.detail).toBe(detail);
});

test("what the schema forbids and clients take is only a note", async () => {
  const { check, findings } = await probeOf(MODERN, mutated(MODERN, { method: "server/discover", path: ["ttlMs"] }));
  expect(check.outcome).toBe("ok");
  expect(findings).toEqual([{ kind: "off_schema", blocking: false, message: "the opening: ttlMs is missing" }]);
});
