// The changes between two schemas that values can show.

import { byContent } from "../../base/memo.js";
import { limitsFor } from "./effort.js";
import { SchemaDocument } from "./schema/compile.js";
import { all, ofType, TRUE } from "./schema/formula.js";
import { findGaps, type SchemaGap } from "./schema/gaps.js";
import { SchemaPair } from "./schema/pair.js";
import { newSolver } from "./schema/solve.js";
import { describeGap, type Graded, type Side, TOO_COMPLEX, type Wording } from "./schema-words.js";
import type { Schema } from "./tool.js";
import { checkFit, TOO_COSTLY } from "./validator.js";

/** Inputs may widen and outputs may narrow. The opposite is breaking where ajv confirms a witness, and else review. */
export const diffValues = byContent(([side, before, after]: [Side, Schema, Schema], text): Graded[] => {
  const isInput = side === "inputSchema";
  const [old, current, solve] = [new SchemaDocument(before), new SchemaDocument(after), newSolver()];
  const worded = new Map<SchemaGap, Wording>();
  const compare = (isTighter: boolean, gaps: SchemaGap[]): true | undefined =>
    limitsFor(text)(() => {
      const root = isTighter ? SchemaPair.of(old, current) : SchemaPair.of(current, old);
      if (root.sender.formula === root.receiver.formula) return true;
      findGaps(
        root,
        all([isInput ? ofType("object") : TRUE, root.sender.formula, root.senderAssumptions]),
        solve,
        gaps,
      );
      for (const gap of gaps) worded.set(gap, describeGap(gap, side, isTighter, solve));
      return true;
    });
  const [risky, harmless]: [SchemaGap[], SchemaGap[]] = [[], []];
  // Work that is cut short leaves the documents and the solver half built, so none may follow it.
  const isFinished = compare(isInput, risky);
  if (isFinished) compare(!isInput, harmless);

  let isCheckable = true;
  const isWitness = (value: unknown): boolean => {
    // Once ajv has run out of time, it would for each other value too.
    const fits = isCheckable ? [before, after].map((schema) => checkFit(schema, value)) : [];
    if (fits.includes(TOO_COSTLY)) isCheckable = false;
    return fits[0]?.fits === isInput && fits[1]?.fits === !isInput;
  };
  const unworded = { aspect: "", kind: "schema_changed", message: "schema changed" };
  return [
    ...risky.map((gap) => grade(gap, worded.get(gap) ?? { ...unworded, steps: gap.steps }, isWitness)),
    ...harmless
      .filter((gap) => gap.answer !== "unknown" && worded.has(gap))
      .map((gap): Graded => ({ ...worded.get(gap)!, severity: "info" })),
    ...(isFinished && isCheckable ? [] : [TOO_COMPLEX]),
  ];
});

function grade({ answer, demand }: SchemaGap, wording: Wording, isWitness: (value: unknown) => boolean): Graded {
  if (answer !== "unknown" && isWitness(answer.value)) {
    return { ...wording, severity: "breaking", witness: answer.value };
  }
  if (demand.op === "bound" && Math.abs(demand.limit) >= Number.MAX_SAFE_INTEGER) {
    const message = "the bounds differ only past 2^53, where JSON numbers are inexact";
    return { ...wording, aspect: "huge", kind: "huge_bound_changed", severity: "review", message };
  }
  return { ...wording, severity: "review", message: `${wording.message} (neither proved safe nor shown to break)` };
}
