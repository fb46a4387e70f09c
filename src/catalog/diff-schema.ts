import { bySeverity, type ToolChange } from "./change.js";
import { findNotes, type Note } from "./diff-prose.js";
import { limitsFor } from "./effort.js";
import { faultsOf } from "./lint-schema.js";
import { byContent } from "./memo.js";
import { Document } from "./schema/compile.js";
import { all, ofType, TRUE } from "./schema/formula.js";
import { findGaps, type Gap } from "./schema/gaps.js";
import { Pair } from "./schema/pair.js";
import { newSolver } from "./schema/solve.js";
import { pathOf, type Side, type Wording, wordingOf } from "./schema-words.js";
import { isObject, type Schema } from "./tool.js";
import { fitOf, TOO_COSTLY } from "./validator.js";

type Graded = Note & { witness?: unknown };

/** The differences in meaning between two spellings of a tool's input or output schema. */
export const diffSchemas = byContent(([side, before, after]: [Side, unknown, unknown], text): ToolChange[] => {
  const changes = diffValidity(side, before, after);
  return isObject(before) && isObject(after) ? [...changes, ...diffMeaning(side, before, after, text)] : changes;
});

/** Why clients refuse a schema. A reference to another document may be sound, although we never fetch it. */
function refusalOf(side: Side, schema: unknown): string | undefined {
  if (!isObject(schema)) return "is not an object";
  if (side === "inputSchema" && schema.type !== "object") return 'lacks "type": "object" at its root';
  return faultsOf(schema).find(({ isFatal, isRemote }) => isFatal && !isRemote)?.message;
}

function diffValidity(side: Side, before: unknown, after: unknown): ToolChange[] {
  const [was, is] = [refusalOf(side, before), refusalOf(side, after)];
  if (is && !was)
    return [{ kind: "schema_invalid", path: side, severity: "breaking", message: `the new schema ${is}` }];
  const isReadable = (schema: unknown): boolean => isObject(schema) && faultsOf(schema).length === 0;
  if (!was && isReadable(before) && isReadable(after)) return [];
  const [which, schema] = was || !isReadable(before) ? ["old", before] : ["new", after];
  const why = refusalOf(side, schema) ?? faultsOf(schema as Schema)[0]!.message;
  return [
    {
      kind: "unproved",
      path: side,
      severity: "review",
      message: `can't be fully compared: the ${which} schema ${why}`,
    },
  ];
}

function diffMeaning(side: Side, before: Schema, after: Schema, text: string): ToolChange[] {
  const isInput = side === "inputSchema";
  const limited = limitsFor(text);
  const [risky, harmless, notes]: [Gap[], Gap[], Note[]] = [[], [], []];
  const worded = new Map<Gap, Wording>();
  // Work that is cut short leaves its documents and solver half built, so each piece of work has its own.
  const compare = (isTighter: boolean, gaps: Gap[]): boolean | undefined =>
    limited(() => {
      const [old, current, solve] = [new Document(before), new Document(after), newSolver()];
      const root = isTighter ? Pair.of(old, current) : Pair.of(current, old);
      if (root.sender.formula === root.receiver.formula) return true;
      findGaps(root, all([isInput ? ofType("object") : TRUE, root.sender.formula, root.habits]), solve, gaps);
      for (const gap of gaps) worded.set(gap, wordingOf(gap, side, isTighter, solve));
      return true;
    });
  const isProved = compare(isInput, risky);
  if (isProved) compare(!isInput, harmless);
  const isRead = limited(() => {
    findNotes(Pair.of(new Document(before), new Document(after)), side, newSolver(), notes);
    return true;
  });

  const [sender, receiver] = isInput ? [before, after] : [after, before];
  const unworded = ({ steps }: Gap): Wording => ({
    steps,
    aspect: "",
    kind: "schema_changed",
    message: "schema changed",
  });
  let isCheckable = true;
  const isWitness = (value: unknown): boolean => {
    // Once ajv has run out of time, it would for each other value too.
    const fits = isCheckable ? [sender, receiver].map((schema) => fitOf(schema, value)) : [];
    if (fits.includes(TOO_COSTLY)) isCheckable = false;
    return fits[0]?.fits === true && fits[1]?.fits === false;
  };
  const graded: Graded[] = [
    ...risky.map((gap) => grade(gap, worded.get(gap) ?? unworded(gap), isWitness)),
    ...harmless
      .filter((gap) => gap.answer !== "unknown" && worded.has(gap))
      .map((gap): Graded => ({ ...worded.get(gap)!, severity: "info" })),
    ...notes,
  ];
  if (!isProved || !isRead || !isCheckable) {
    const message = "these schemas are too complex to compare in full";
    graded.push({ steps: [], aspect: "effort", kind: "too_complex", severity: "review", message });
  }
  return worstOfEach(side, graded);
}

function grade({ answer, demand }: Gap, wording: Wording, isWitness: (value: unknown) => boolean): Graded {
  if (answer !== "unknown" && isWitness(answer.value)) {
    return { ...wording, severity: "breaking", witness: answer.value };
  }
  if (demand.op === "bound" && Math.abs(demand.limit) >= Number.MAX_SAFE_INTEGER) {
    const message = "the bounds differ only past 2^53, where JSON numbers are inexact";
    return { ...wording, aspect: "huge", kind: "huge_bound_changed", severity: "review", message };
  }
  return { ...wording, severity: "review", message: `${wording.message} (neither proved safe nor shown to break)` };
}

function worstOfEach(side: Side, graded: Graded[]): ToolChange[] {
  const changes = new Map<string, ToolChange>();
  for (const { steps, aspect, kind, severity, message, ...proof } of graded) {
    const change = { kind, path: pathOf(side, steps), severity, message, ...proof };
    const key = `${aspect} ${change.path}`;
    if (!changes.has(key) || bySeverity(change, changes.get(key)!) < 0) changes.set(key, change);
  }
  return [...changes.values()];
}
