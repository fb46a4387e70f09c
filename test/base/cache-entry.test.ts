import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { cacheEntry, prune, readEntry, writeEntry } from "../../src/base/cache-entry.js";
import { folderWith } from "../support/cli.js";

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
