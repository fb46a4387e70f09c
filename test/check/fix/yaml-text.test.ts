import { expect, test } from "vitest";
import { Inline, YamlText } from "../../../src/check/fix/yaml-text.js";

/** `change` gets the mapping that holds the first key of this name. */
function edited(text, key, change) {
  const file = new YamlText(text);
  const lines = text.split("\n");
  const line = lines.findIndex((one) => new RegExp(`\\b${key}"?:`).test(one));
  const column = lines[line].search(new RegExp(`"?\\b${key}"?:`)) + 1;
  return file.with([change(file, file.entryAt({ file: "", line: line + 1, column }).map)]);
}

test.each([
  ["a: 1 # one\nb: 2\n", "a: 5m # one\nb: 2\n"],
  ['a: "1"\n', 'a: "5m"\n'],
  ["{ a: '1', b: 2 }", "{ a: '5m', b: 2 }"],
  ["a:\nb: 2\n", "a: 5m\nb: 2\n"],
])("a value is replaced in its own style: %j", (before, after) => {
  expect(edited(before, "a", (file, map) => file.set(map, "a", "5m"))).toBe(after);
});

test("a plain expression stays plain, unless it can't", () => {
  const set = (text, value) => edited(text, "a", (file, map) => file.set(map, "a", value));
  expect(set("a: x\n", 'rate(x{a="b"}[5m]) > 1')).toBe('a: rate(x{a="b"}[5m]) > 1\n');
  expect(set("{ a: x }", "x[5m]")).toBe('{ a: "x[5m]" }');
  expect(set("a: x\n", "on")).toBe('a: "on"\n');
});

test.each([
  ["- a: |\n    x\n  # why\n  c: 3\n", "- a: |\n    x\n  b: 2m\n  # why\n  c: 3\n"],
  ["- a: 1 # one\r\n  c: 3\r\n", "- a: 1 # one\r\n  b: 2m\r\n  c: 3\r\n"],
  ["- { a: 1, c: 3 }", "- { a: 1, b: 2m, c: 3 }"],
  ['{ "a": "1" }', '{ "a": "1", "b": "2m" }'],
])("a key is added after another: %j", (before, after) => {
  expect(edited(before, "a", (file, map) => file.set(map, "b", "2m", "a"))).toBe(after);
});

test.each([
  ["list:\n- x: 1 # one\n# next\nb: 2", "list:\n- x: 1 # one\n- k: v\n  l: [ w ]\n# next\nb: 2"],
  ["list:\n  - x: 1\n\n  - x: *b\n", "list:\n  - x: 1\n\n  - x: *b\n\n  - k: v\n    l: [ w ]\n"],
  ["list: [] # none\n", "list: # none\n  - k: v\n    l: [ w ]\n"],
  ["list:\nb: 2\n", "list:\n  - k: v\n    l: [ w ]\nb: 2\n"],
  ["{ list: [] }", "{ list: [{k: v, l: [w]}] }"],
  ["list: [a]\n", "list: [a, {k: v, l: [w]}]\n"],
  [
    "data:\n  f: |\n    groups:\n    list:\n      - x: 1\n  g: 2\n",
    "data:\n  f: |\n    groups:\n    list:\n      - x: 1\n      - k: v\n        l: [ w ]\n  g: 2\n",
  ],
])("an item is added at the end: %j", (before, after) => {
  expect(edited(before, "list", (file, map) => file.add(map, "list", { k: "v", l: new Inline(["w"]) }))).toBe(after);
});

test("an item that goes first leaves a comment with the item that it is about", () => {
  const text = "list:\n  # about x\n  - x\n";
  expect(edited(text, "list", (file, map) => file.add(map, "list", "w", 0))).toBe("list:\n  - w\n  # about x\n  - x\n");
});

test.each([
  ["a: 1\nb:\n  - 2\n# about c\nc: 3\n", 1, "a: 1\n# about c\nc: 3\n"],
  ["- a: 1\n  b: 2\n", 0, "- b: 2\n"],
  ["{ a: 1, b: 2 }", 1, "{ a: 1 }"],
  ["{ a: 1, b: 2 }", 0, "{ b: 2 }"],
])("an entry is removed: %j", (before, index, after) => {
  expect(edited(before, "a", (file, map) => file.remove(map, index))).toBe(after);
});
