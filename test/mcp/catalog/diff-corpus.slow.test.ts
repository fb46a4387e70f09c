import { describe, expect, test } from "vitest";
import { readCatalog } from "../../../src/mcp/catalog/catalog-file.js";
import { digestOf } from "../../../src/mcp/catalog/digest.js";
import { exampleValue } from "../../../src/mcp/catalog/example.js";
import { corpus, has } from "../../support/needs.js";
import { accepts, catalogNames, checkedDiff, corpusJson, worstOf } from "./support.js";

/** For each model-made label of the history: the kind of change that it must yield, and its grade in each of its cases. */
const HISTORY = {
  "additionalProperties-changed": ["extra_properties_forbidden", "breaking"],
  "annotation-title-changed": ["title_changed", "info"],
  // The second also gained a minLength, as the witness {"type": ""} shows.
  "anyOf-changed": [/alternatives_widened|constraint_tightened/, "info", "breaking"],
  "arg-description-changed": ["description_changed", "review"],
  "arg-removed": ["argument_removed", "breaking"],
  "default-changed": ["default_changed", "review"],
  "dependentSchemas-changed": [/alternatives_/, "info", "breaking"],
  "description-changed": ["description_changed", "review"],
  "destructiveHint-flipped": ["annotation_changed", "review"],
  "empty-properties-toggled": ["respelled", "info"],
  "enum-dropped": ["enum_widened", "info"],
  "enum-introduced": ["enum_narrowed", "breaking"],
  "enum-replaced": ["enum_narrowed", "breaking"],
  "enum-widened": ["enum_widened", "info"],
  "hint-default-spelled-or-dropped": ["annotation_changed", "info"],
  "inputSchema-null-toggled": [/unproved|schema_invalid/, "review", "breaking"],
  "minLength-changed": ["constraint_tightened", "breaking"],
  "minimum-changed": ["constraint_tightened", "breaking"],
  "mutating-tool-added": ["tool_added", "review"],
  "nested-optional-arg-added": ["argument_added", "info"],
  "oneOf-changed": [/argument_added|alternatives_narrowed/, "info", "breaking"],
  "optional-arg-added": ["argument_added", "info"],
  "optional-became-required": ["argument_now_required", "breaking"],
  "readonly-tool-added": ["tool_added", "info"],
  "required-arg-added": ["required_argument_added", "breaking"],
  "required-became-optional": ["argument_now_optional", "info"],
  "tool-removed": ["tool_removed", "breaking"],
  "type-changed": [/type_changed|type_widened/, "breaking", "info"],
};

describe.skipIf(!has.corpus)("the corpus", () => {
  test("10 of 10 hard cases are stopped, and 0 of 8 raise a false alarm", () => {
    const cases = corpusJson("drift/hard-cases.json");
    for (const { name, breaking, before, after } of cases) {
      const worst = worstOf(checkedDiff(before.tools, after.tools));
      expect(breaking ? ["breaking"] : ["info", "none"], name).toContain(worst);
    }
    expect([cases.length, cases.filter(({ breaking }) => breaking).length]).toEqual([18, 10]);
  });

  test("each real change gets the kind and grade of its label", () => {
    const seen = new Map();
    for (const { exemplifies: label, before, after } of corpusJson("drift/github-history.json")) {
      const changes = checkedDiff(...[before, after].map((tool) => (tool ? [tool] : [])));
      if (/^(cosmetic|unprojected)/.test(label)) {
        expect(changes, label).toEqual([]);
        continue;
      }
      const [kind, first, second = first] = HISTORY[label];
      const labelled = changes.filter((change) => change.kind.match(kind));
      expect(worstOf(labelled), label).toBe(seen.has(label) ? second : first);
      seen.set(label, true);
    }
    expect(seen.size).toBe(Object.keys(HISTORY).length);
  });

  test("each pair of real catalogs yields the tools that its structural difference names", () => {
    const { pairs } = corpusJson("catalogs/changes.json");
    expect(pairs.length).toBeGreaterThan(10);
    for (const { from, to, added, removed, changed } of pairs) {
      const [before, after] = [from, to].map((name) => readCatalog(corpus("catalogs", name)).tools);
      const changes = checkedDiff(before, after);
      const named = (...kinds) => changes.filter(({ kind }) => kinds.includes(kind)).map(({ tool }) => tool);
      expect(named("tool_removed", "probable_rename").sort()).toEqual(removed.toSorted());
      expect(named("tool_added").length + named("probable_rename").length).toBe(added.length);
      for (const tool of before.filter(({ name }) => !removed.includes(name))) {
        const own = changes.filter((change) => change.tool === tool.name);
        expect(own.length > 0).toBe(digestOf([tool]) !== digestOf(after.filter(({ name }) => name === tool.name)));
        for (const argument of changed[tool.name]?.requiredAdded ?? []) {
          expect(own).toContainEqual(
            expect.objectContaining({ path: `inputSchema.${argument}`, severity: "breaking" }),
          );
        }
      }
      expect(changes.filter(({ message }) => /neither proved|too complex/.test(message))).toEqual([]);
    }
  });

  test("every real schema has an example that fits it", () => {
    const tools = catalogNames().flatMap((name) => readCatalog(corpus("catalogs", name)).tools);
    const schemas = tools.flatMap((tool) => [tool.inputSchema, tool.outputSchema]).filter(Boolean);
    expect(schemas.length).toBeGreaterThan(800);
    expect(schemas.filter((schema) => !accepts(schema, exampleValue(schema)))).toEqual([]);
  });

  test("so has every definition of the protocol", () => {
    const { $defs } = corpusJson("mcp-schema/2026-07-28.json");
    const examples = Object.keys($defs).map((name) => [name, exampleValue({ $ref: `#/$defs/${name}`, $defs })]);
    const properties = Object.fromEntries(examples.map(([name]) => [name, { $ref: `#/$defs/${name}` }]));
    expect(accepts({ properties, required: Object.keys($defs), $defs }, Object.fromEntries(examples))).toBe(true);
  });
});
