import { expect, test } from "vitest";
import { z } from "zod";
import { parseYaml } from "../../src/base/document.js";
import { formatDuration, parseDuration } from "../../src/base/duration.js";
import { duration, validate } from "../../src/base/validate.js";

const schema = z.strictObject({
  name: z.string(),
  steps: z.array(z.strictObject({ wait: duration, mode: z.enum(["fast", "slow"]).optional() })).optional(),
  count: z.number().optional(),
});
const load = (text) => validate(parseYaml({ file: "a.yaml", text }), schema).value;

test.each([
  ["name: a\nstpes: []", 'a.yaml:2:1: unknown key "stpes"\n  Did you mean "steps"?'],
  ["name: a\nsteps:\n  - wait: 5", "a.yaml:3:5: steps[0].wait: expected a duration with its unit"],
  [
    "name: a\nsteps:\n  - { wait: 5s, mode: fsat }",
    'a.yaml:3:17: steps[0].mode cannot be "fsat"\n  Did you mean "fast"?',
  ],
  ["steps: []", "a.yaml:1:1: name is missing"],
  ["name: a\nsteps: [", "a.yaml:2:9: invalid YAML"],
])("%j is refused at its line", (text, message) => {
  expect(() => load(text)).toThrow(message);
});

test("quoted numbers, CRLF and compound durations read as clean ones", () => {
  expect(load('name: a\r\ncount: "3"\r\nsteps:\r\n  - wait: 1h30m\r\n')).toEqual({
    name: "a",
    count: 3,
    steps: [{ wait: 5_400_000 }],
  });
});

test("a lone CR ends a comment", () => {
  expect(load("# mine\rname: a\r")).toEqual({ name: "a" });
});

test("durations follow Prometheus", () => {
  expect(["90s", "1d2ms", "0", "30m1h", "1.5h", ""].map(parseDuration)).toEqual([
    90_000,
    86_400_002,
    0,
    undefined,
    undefined,
    undefined,
  ]);
  expect([90_000, 0, 3_600_500].map(formatDuration)).toEqual(["1m30s", "0s", "1h500ms"]);
});
