// The changes between two schemas that no value can show: fields that come and go, and what is written for the model.
import { rewording } from "./change.js";
import { canonical } from "./digest.js";
import { limitsFor } from "./effort.js";
import { BOUNDS, SchemaDocument } from "./schema/compile.js";
import { isAsserted } from "./schema/formats.js";
import { all, type Formula, has, later, not, ofType, TRUE } from "./schema/formula.js";
import { SchemaPair } from "./schema/pair.js";
import type { SchemaPlace, Step } from "./schema/place.js";
import { APPLICATORS, eachSchema } from "./schema/references.js";
import { newSolver } from "./schema/solve.js";
import { fieldWording, type Graded, type Side, TOO_COMPLEX } from "./schema-words.js";
import type { Schema } from "./tool.js";

/** Keywords whose whole effect is on which values fit, or that have none. */
const NOT_PROSE = new Set([
  ...APPLICATORS,
  ...BOUNDS.keys(),
  ...["type", "nullable", "enum", "const", "multipleOf", "pattern", "required", "dependentRequired", "uniqueItems"],
  ...["$schema", "$id", "$ref", "$anchor", "$comment", "discriminator"],
]);

export function diffProse(side: Side, before: Schema, after: Schema): Graded[] {
  const notes: Graded[] = [];
  const isFinished = limitsFor(JSON.stringify([before, after]))(() => {
    findNotes(SchemaPair.of(new SchemaDocument(before), new SchemaDocument(after)), side, notes);
    return true;
  });
  // Words can also arrive where the walk doesn't go, such as under `propertyNames`, and the model reads those too.
  const known = descriptionsIn(before);
  const unseen = [...descriptionsIn(after)].find((words) => !known.has(words));
  if (unseen !== undefined && !notes.some(({ kind }) => kind === "description_changed" || kind.endsWith("_added"))) {
    const message = `description changed: ${rewording(undefined, unseen)}`;
    notes.push({ steps: [], aspect: "description text", kind: "description_changed", severity: "review", message });
  }
  return isFinished ? notes : [...notes, TOO_COMPLEX];
}

function descriptionsIn(schema: Schema): Set<unknown> {
  const found = new Set();
  eachSchema(schema, ({ description }) => typeof description === "string" && found.add(description));
  return found;
}

/** Walks `root`, whose sender is the old schema, and adds to `notes`. */
function findNotes(root: SchemaPair, side: Side, notes: Graded[]): void {
  const solve = newSolver();
  const both = later(() => all([root.sender.formula, root.receiver.formula]));
  const spots = new Map([[root, { steps: [] as Step[], lift: (formula: Formula) => formula }]]);
  for (const [pair, { steps, lift }] of spots) {
    const { sender: before, receiver: after } = pair;
    notes.push(...rewordings(before, after, steps));
    // Where the type itself changed, that says it all.
    const isStillObject = (): boolean => solve(all([ofType("object"), after.formula])) !== "none";
    const isDropped = (key: string, was: Formula, is: Formula): boolean =>
      is !== TRUE && is !== was && solve(all([both, not(lift(not(all([has(key), was, not(is)]))))])) !== "none";
    for (const [key, was] of before.fields) {
      const is = after.fields.get(key);
      if (is ? !isDropped(key, was, is) : !isStillObject()) continue;
      const isFreeForm = steps.length > 0 && after.fields.size === 0 && after.valuesOf("properties").length === 0;
      const severity = side === "inputSchema" && !isFreeForm ? "breaking" : "review";
      notes.push({ ...fieldWording(side, [...steps, { key }], "removed"), severity });
    }
    // A schema that invited other properties may have had this one, with another meaning.
    const wasInviting = before.valuesOf("additionalProperties").some((rest) => rest !== false);
    for (const key of after.fields.keys()) {
      const severity = side === "inputSchema" && wasInviting ? "review" : "info";
      if (!before.fields.has(key)) notes.push({ ...fieldWording(side, [...steps, { key }], "added"), severity });
    }
    for (const step of pair.sharedSteps) {
      const inner = { steps: [...steps, step], lift: (formula: Formula) => lift(pair.within(step, formula)) };
      if (!spots.has(pair.at(step))) spots.set(pair.at(step), inner);
    }
  }
}

function rewordings(before: SchemaPlace, after: SchemaPlace, steps: Step[]): Graded[] {
  const keywords = new Set([...before.parts, ...after.parts].flatMap(({ schema }) => Object.keys(schema)));
  return [...keywords]
    .filter((keyword) => !NOT_PROSE.has(keyword))
    .flatMap((keyword): Graded[] => {
      const [was, is] = [proseOf(before, keyword), proseOf(after, keyword)];
      const only = (these: typeof was, those: typeof was): unknown[] =>
        [...these].filter(([form]) => !those.has(form)).map(([, value]) => value);
      const [gone, come] = [only(was, is), only(is, was)];
      if (gone.length + come.length === 0) return [];
      const kind = ["description", "title", "default"].includes(keyword) ? `${keyword}_changed` : "keyword_changed";
      const message = `${keyword} changed: ${rewording(gone[0], come[0])}`;
      return [{ steps, aspect: `${keyword} text`, kind, message, severity: keyword === "title" ? "info" : "review" }];
    });
}

function proseOf(place: SchemaPlace, keyword: string): Map<string, unknown> {
  const values = place.valuesOf(keyword).filter((value) => keyword !== "format" || !isAsserted(value));
  return new Map(values.map((value) => [canonical(value), value]));
}
