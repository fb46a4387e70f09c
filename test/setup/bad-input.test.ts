import { expect, test } from "vitest";
import { MINUTE } from "../../src/base/duration.js";
import { runsOf } from "../support/record.js";

test.each([
  [
    "faults:\n  - fault: token-expird",
    'scenario.yaml:2:5: there is no fault named "token-expird"\n  Did you mean "token-expired"?',
  ],
  ["faults:\n  - { fault: tool-error, tool: read_tickt }", 'scenario.yaml:2:26: there is no tool named "read_tickt"'],
  ["faults:\n  - { fault: tool-error, tool: $requird }", 'Did you mean "$required"?'],
  ["faults:\n  - { fault: slow-handler, buy: 3s }", 'scenario.yaml:2:28: unknown key "buy"\n  Did you mean "by"?'],
  ["faults:\n  - { fault: tool-error, share: 25 }", "a percentage such as 25%"],
  ["faults:\n  - { fault: tool-error, at: 10 }", "scenario.yaml:2:26: at: expected a duration with its unit"],
  ["duration: 5m\nfaults: [{ fault: tool-error }]", "scenario.yaml:1:1: the run ends at 5m, before its last fault"],
  ["duration: 8d", "the limit is 7d"],
  ["changes: [{ deploy: { remove: [nope] } }]", 'there is no tool named "nope"'],
  ["changes: [{ at: 1m }]", "needs exactly one of"],
  ["changes: [{ rollback: {} }]", "there is no deployment to roll back"],
  ["changes: [{ stop: replica-2 }]", 'there is no thing to stop named "replica-2"'],
  ["server: missing.json", 'scenario.yaml:1:1: there is no server "missing.json"'],
  [
    "server:\n  tools:\n    - { name: a, outputSchema: { type: object, required: [x] }, returns: {} }",
    'scenario.yaml:3:7: tool "a": what it returns doesn\'t fit',
  ],
  ["format: 2", "upgrade mcp-firedrill"],
])("%j is refused", (text, message) => {
  expect(() => runsOf(`${text}\nexpect: [quiet]`)).toThrow(message);
});

test.each([
  ["[]", "a scenario that expects nothing cannot fail"],
  ["[{}]", "this entry expects nothing"],
  ["[{ status: {} }]", "this entry expects nothing"],
  ["[{ within: 5m }]", '"within" needs someone to be told'],
  ["[{ page: sevice }]", 'Did you mean "service"?'],
  ["[queit]", 'Did you mean "quiet"?'],
  ["[{ page: service, resolves_within: 5m }]", "resolves_within has nothing to count from"],
])("expect: %s is refused", (text, message) => {
  expect(() => runsOf(`expect: ${text}`)).toThrow(message);
});

test("a fault is held for twice the deadline, and the run outlasts its resolution", () => {
  const [{ plan }] = runsOf(
    "{ faults: [{ fault: tool-error }], expect: [{ page: service, within: 10m, resolves_within: 20m }] }",
  );
  expect(plan).toMatchObject({ onset: 10 * MINUTE, lifted: 30 * MINUTE, duration: 52 * MINUTE });
});

test("a version or a label that looks like a number keeps its spelling", () => {
  const [{ plan, setup }] = runsOf(
    "{ server: { version: 1.10 }, faults: [{ fault: tool-error }], expect: [{ page: service, labels: { shard: 007 } }] }",
  );
  expect([setup.world.server.release.version, plan.expect[0].labels]).toEqual(["1.10", { shard: "007" }]);
});
