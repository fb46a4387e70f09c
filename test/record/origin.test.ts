import { describe, expect, test } from "vitest";
import { cacheEntry } from "../../src/base/cache-entry.js";
import { entryFor } from "../../src/record/origin.js";
import { runsOf } from "../support/record.js";

const [{ setup }] = runsOf(`
protocols: [2025-11-25]
credentials: oauth
secrets: { arguments: planted-argument-secret }
monitor: { protocols: [2025-06-18] }
faults: [{ fault: slow-handler, share: 50%, flap: { on: 1m, off: 1m } }]
changes: [{ at: 12m, deploy: { version: 2.0.0 } }]
expect: [quiet]`);
const fileFor = (one) => entryFor(one, { entry: (inputs) => cacheEntry("folder", inputs) })?.file;

/** Each way to change one value in it, however deep. */
function* changed(value) {
  if (typeof value === "number") yield* [value + 1, Infinity, -Infinity, Number.NaN, String(value)];
  if (typeof value === "string") yield `${value} `;
  if (typeof value === "boolean") yield !value;
  if (value !== null) yield null;
  if (value !== undefined) yield undefined;
  if (typeof value !== "object" || value === null) return;
  const entries = Object.entries(value);
  if (!Array.isArray(value) && entries.length > 1) yield Object.fromEntries(entries.toReversed());
  for (const [key, field] of entries)
    for (const other of changed(field))
      yield Array.isArray(value) ? value.with(Number(key), other) : { ...value, [key]: other };
}

describe("a recording's entry", () => {
  test("is another whenever any one value in the set-up is", () => {
    const others = [...changed(setup)].filter((one) => one?.faults?.every(Boolean));
    expect(others.length).toBeGreaterThan(500);
    expect(new Set([setup, ...others].map(fileFor)).size).toBe(others.length + 1);
    expect(fileFor(structuredClone(setup))).toBe(fileFor(setup));
  });

  test.each([
    ["a fault in code", { custom: { arm() {} } }],
    ["a fault that names a module", { module: "./fault.js" }],
    ["a function among the options", { options: { pick() {} } }],
    ["a Map among the options", { options: { pick: new Map() } }],
  ])("does not exist for %s", (_, fields) => {
    expect(fileFor({ ...setup, faults: [{ ...setup.faults[0], ...fields }] })).toBeUndefined();
  });
});
