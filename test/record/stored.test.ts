import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cacheEntry, prune, readEntry, writeEntry } from "../../src/base/cache-entry.js";
import { decodeRecording, encodeRecording, entryFor } from "../../src/record/stored.js";
import { folderWith } from "../support/cli.js";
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

  test("gives back any columns", () => {
    const [signed, unsigned] = [fc.integer(), fc.integer({ min: 0, max: 2 ** 32 - 1 })].map((any) =>
      fc.oneof(any, fc.nat(1)),
    );
    const row = fc.tuple(fc.constantFrom(0, 7, 8, 1024), signed, signed, unsigned, unsigned);
    const property = fc.property(fc.array(row, { size: "medium" }), (rows) => {
      const column = (Type, at) => Type.from(rows, (one) => one[at]);
      const recording = {
        traced: { log: ["é"] },
        events: [{ at: -0, detail: undefined, age: Infinity }],
        exchanges: {
          kinds: Array(1025).fill({ tool: "é" }),
          kind: column(Uint16Array, 0),
          start: column(Int32Array, 1),
          end: column(Int32Array, 2),
          responseBytes: column(Uint32Array, 3),
          weight: column(Uint32Array, 4),
        },
      };
      expect(decodeRecording(encodeRecording(recording))).toStrictEqual(recording);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

describe("a file of the cache", () => {
  const written = (folder, inputs, text = "a secret text") => {
    const entry = cacheEntry(folder, inputs);
    writeEntry(entry, Buffer.from(text));
    return entry;
  };

  test("shows nothing of what it holds, and is missing once any byte is changed or lost", () => {
    const entry = written(folderWith(), "a");
    const bytes = readFileSync(entry.file);
    expect(String(readEntry(entry))).toBe("a secret text");
    expect(bytes.includes("secret")).toBe(false);
    for (let i = 0; i < bytes.length; i++) {
      for (const damaged of [bytes.subarray(0, i), bytes.with(i, bytes[i] ^ 1)]) {
        writeFileSync(entry.file, damaged);
        expect(readEntry(entry)).toBeUndefined();
      }
    }
  });

  test("cannot stand in for another", () => {
    const folder = folderWith();
    const [a, b] = [written(folder, "a"), written(folder, "b")];
    writeFileSync(a.file, readFileSync(b.file));
    expect(readEntry(a)).toBeUndefined();
  });

  test("goes once it is the least used of too many, or a month old; a file that isn't ours stays", () => {
    const folder = folderWith({ "notes.txt": "mine" });
    const [read, newer, older, ancient] = ["a", "b", "c", "d"].map((inputs) => written(folder, inputs));
    const daysAgo = (file, days) => utimesSync(file, 0, Date.now() / 1000 - days * 86_400);
    daysAgo(read.file, 3);
    daysAgo(newer.file, 1);
    daysAgo(older.file, 2);
    daysAgo(ancient.file, 31);
    daysAgo(join(folder, "notes.txt"), 40);
    readEntry(read);
    const left = (...entries) => [...entries.map(({ file }) => basename(file)), "notes.txt"].sort();
    prune(folder, Infinity);
    expect(readdirSync(folder).sort()).toEqual(left(read, newer, older));
    prune(folder, 2 * statSync(read.file).size);
    expect(readdirSync(folder).sort()).toEqual(left(read, newer));
  });
});
