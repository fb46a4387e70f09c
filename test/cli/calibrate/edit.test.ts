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

test("the comments inside what is changed or removed stay", () => {
  const text = [
    "metrics:",
    "  a:",
    "    count: http # One.",
    "    labels:",
    "      # Two.",
    "      x: y # Three.",
    "      z: { ok: a, else: b } # Four.",
    "      gone: c # Five.",
    "    when:",
    "      # Six.",
    "      verb: POST # Seven.",
    "  b: { count: http } # Eight.",
    "",
  ].join("\n");
  const a = { count: "handler", labels: { x: "y", z: "$tool" }, when: "failed" };
  const changed = edited(text, (editor) => {
    editor.setMap(["metrics", "a"], a);
    editor.set(["metrics", "b"], undefined);
  });
  expect(parse(changed)).toEqual({ metrics: { a } });
  expect(changed.match(/# .*/g).sort()).toEqual(text.match(/# .*/g).sort());
});

test("a key keeps its heading when the map before it ends in a comment", () => {
  const text = "metrics:\n  a:\n    count: http\n    # Of a.\n\n# Of the next.\n#\n# More.\nnext: 1\n";
  expect(edited(text, (editor) => editor.set(["metrics", "b", "count"], "edge"))).toBe(
    text.replace("# Of a.\n", "# Of a.\n  b:\n    count: edge\n"),
  );
});

test("confirming takes away init's doubts, and no comment of the user's", () => {
  const text = "a:\n  # Ours.\n  guess: true\n  job: x # Check: the targets page\n  file: y # Ours too.\n";
  expect(edited(text, (editor) => editor.confirm(["a"]))).toBe("a:\n  # Ours.\n  job: x\n  file: y # Ours too.\n");
});
