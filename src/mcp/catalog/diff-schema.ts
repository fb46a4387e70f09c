import { byContent } from "../../base/memo.js";
import { bySeverity, type ToolChange } from "./change.js";
import { diffProse } from "./diff-prose.js";
import { diffValues } from "./diff-values.js";
import { findSchemaProblems } from "./lint-schema.js";
import { type Trimmed, trimmed, withoutProse } from "./schema/trim.js";
import { formatSchemaPath, type Graded, type Side } from "./schema-words.js";
import { isObject, type Schema } from "./tool.js";

/** The differences in meaning between two spellings of a tool's input or output schema. */
export const diffSchemas = byContent(([side, before, after]: [Side, unknown, unknown]): ToolChange[] => {
  const changes = diffValidity(side, before, after);
  if (!isObject(before) || !isObject(after)) return changes;
  const { schemas, nameOf } = trimmed(before, after);
  return [
    ...changes,
    ...worstOfEach(
      side,
      diffMeaning([side, ...schemas]).map((it) => named(it, nameOf)),
    ),
  ];
});

const diffMeaning = byContent(([side, was, is]: [Side, Schema, Schema]): Graded[] => [
  ...diffValues([side, withoutProse(was), withoutProse(is)]),
  ...diffProse(side, was, is),
]);

function named(graded: Graded, nameOf: Trimmed["nameOf"]): Graded {
  const steps = graded.steps.map((step, depth) =>
    depth === 0 && typeof step === "object" && "key" in step ? { key: nameOf(step.key) } : step,
  );
  if (!isObject(graded.witness)) return { ...graded, steps };
  const entries = Object.entries(graded.witness).map(([alias, value]) => [nameOf(alias), value]);
  return { ...graded, steps, witness: Object.fromEntries(entries) };
}

/** Why clients refuse a schema. A reference to another document may be sound, although we never fetch it. */
function refusalOf(side: Side, schema: unknown): string | undefined {
  if (!isObject(schema)) return "is not an object";
  if (side === "inputSchema" && schema.type !== "object") return 'lacks "type": "object" at its root';
  return findSchemaProblems(schema).find(({ isFatal, isRemote }) => isFatal && !isRemote)?.message;
}

function diffValidity(side: Side, before: unknown, after: unknown): ToolChange[] {
  const [was, is] = [refusalOf(side, before), refusalOf(side, after)];
  if (is && !was)
    return [{ kind: "schema_invalid", path: side, severity: "breaking", message: `the new schema ${is}` }];
  const isReadable = (schema: unknown): boolean => isObject(schema) && findSchemaProblems(schema).length === 0;
  if (!was && isReadable(before) && isReadable(after)) return [];
  const [which, schema] = was || !isReadable(before) ? ["old", before] : ["new", after];
  const why = refusalOf(side, schema) ?? findSchemaProblems(schema as Schema)[0]!.message;
  return [
    {
      kind: "unproved",
      path: side,
      severity: "review",
      message: `can't be fully compared: the ${which} schema ${why}`,
    },
  ];
}

function worstOfEach(side: Side, graded: Graded[]): ToolChange[] {
  const changes = new Map<string, ToolChange>();
  for (const { steps, aspect, kind, severity, message, ...proof } of graded) {
    const change = { kind, path: formatSchemaPath(side, steps), severity, message, ...proof };
    const key = `${aspect} ${change.path}`;
    if (!changes.has(key) || bySeverity(change, changes.get(key)!) < 0) changes.set(key, change);
  }
  return [...changes.values()];
}
