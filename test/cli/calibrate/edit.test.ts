import { expect, test } from "vitest";
import { parse } from "yaml";
import { YamlEditor } from "../../../src/cli/calibrate/edit.js";

function edited(text, change) {
  const editor = new YamlEditor({ file: "firedrill.yaml", text });
  change(editor);
  return editor.toString();
}

test("a change to an anchored value leaves its aliases as they were", () => {
  const text = "metrics:\n  a: &both { count: http, labels: &all { x: y } }\n  b: *both\n  c: { labels: *all }\n";
  const { metrics } = parse(edited(text, (editor) => editor.setMap(["metrics", "a"], { count: "edge" })));
  expect(metrics).toEqual({
    a: { count: "edge" },
    b: { count: "http", labels: { x: "y" } },
    c: { labels: { x: "y" } },
  });
});

test("a change to an alias leaves its anchor as it was", () => {
  const text = "metrics:\n  a: &both { count: http }\n  b: *both\n";
  const { metrics } = parse(edited(text, (editor) => editor.set(["metrics", "b", "count"], "edge")));
  expect(metrics).toEqual({ a: { count: "http" }, b: { count: "edge" } });
});

test("confirming takes away init's doubts, and no comment of the user's", () => {
  const text = "a:\n  # Ours.\n  guess: true\n  job: x # Check: the targets page\n  file: y # Ours too.\n";
  expect(edited(text, (editor) => editor.confirm(["a"]))).toBe("a:\n  # Ours.\n  job: x\n  file: y # Ours too.\n");
});
