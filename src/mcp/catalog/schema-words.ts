// What a difference between two schemas is called in a review.
import { brief, type Severity, transition } from "./change.js";
import type { Solve } from "./schema/answer.js";
import { BOUNDS } from "./schema/compile.js";
import { all, FALSE, type Formula, type Op, ofType, splitConjuncts, TYPES } from "./schema/formula.js";
import type { SchemaGap } from "./schema/gaps.js";
import { holds } from "./schema/holds.js";
import type { SchemaPlace, Step } from "./schema/place.js";

export type Side = "inputSchema" | "outputSchema";

export interface Wording {
  steps: Step[];
  /** Two findings about one aspect of one spot are one change. */
  aspect: string;
  kind: string;
  message: string;
}

export type Graded = Wording & { severity: Severity; witness?: unknown };

export const TOO_COMPLEX: Graded = {
  steps: [],
  aspect: "effort",
  kind: "too_complex",
  severity: "review",
  message: "these schemas are too complex to compare in full",
};

export function formatSchemaPath(side: Side, steps: Step[]): string {
  const formatStep = (step: Step): string => {
    if (step === "other") return ".*";
    if ("key" in step) return /^[\p{L}\p{N}_$-]+$/u.test(step.key) ? `.${step.key}` : `[${JSON.stringify(step.key)}]`;
    return "index" in step ? `[${step.index}]` : "[]";
  };
  return side + steps.map(formatStep).join("");
}

export function fieldWording(side: Side, steps: Step[], event: "added" | "removed"): Wording {
  const noun = side === "inputSchema" ? "argument" : "output field";
  return { steps, aspect: "field", kind: `${noun.replace(" ", "_")}_${event}`, message: `${noun} ${event}` };
}

/** Names a gap. `isTighter` says that it is the new schema that makes the demand. */
export function describeGap({ steps, pair, demand }: SchemaGap, side: Side, isTighter: boolean, solve: Solve): Wording {
  const [before, after] = isTighter ? [pair.sender, pair.receiver] : [pair.receiver, pair.sender];
  const isInput = side === "inputSchema";
  const say = (aspect: string, tighter: string, looser: string, detail?: string): Wording => {
    const phrase = `${isInput ? "" : "output "}${isTighter ? tighter : looser}`;
    return { steps, aspect, kind: phrase.replaceAll(" ", "_"), message: detail ? `${phrase}: ${detail}` : phrase };
  };
  const last = steps.at(-1);

  if (demand.op === "required") {
    const field = [...steps, { key: demand.key }];
    const noun = isInput ? "argument" : "field";
    if (pair.sender.fields.has(demand.key) || !pair.receiver.fields.has(demand.key)) {
      return { ...say("required", `${noun} now required`, `${noun} now optional`), steps: field };
    }
    return { ...say("field", `required ${noun} added`, `${noun} removed`), steps: field };
  }
  if (demand === FALSE && last === "other")
    return say("others", "extra properties forbidden", "extra properties allowed");
  if (demand === FALSE && typeof last === "object") {
    if ("key" in last) return fieldWording(side, steps, isTighter ? "removed" : "added");
    return say("length", "extra items forbidden", "extra items allowed");
  }
  if (demand.op === "type") {
    const [was, is] = [before, after].map((place) => typeNames(place, solve));
    const isHarmless = isTighter !== isInput;
    const [tighter, looser] = isHarmless ? ["type narrowed", "type widened"] : ["type changed", "type changed"];
    return say("type", tighter, looser, `${was} → ${is}`);
  }
  const isAboutConstants = demand.op === "any" && constants(pair.receiver).length > 0;
  const lost = constants(pair.sender).filter((value) => holds(demand, value) === false);
  if (demand.op === "enum" || isAboutConstants) {
    const detail =
      lost.length > 0
        ? `${isTighter ? "no longer" : "now also"} ${list(lost)}`
        : `${isTighter ? "now" : "no longer"} only ${list(constants(pair.receiver))}`;
    return say("enum", "enum narrowed", "enum widened", detail);
  }
  for (const key of demand.op === "any" ? tagsIn(demand) : []) {
    const { sender, receiver } = pair.at({ key });
    const tags = constants(sender).filter((value) => holds(receiver.formula, value) === false);
    const detail = `${isTighter ? "no longer" : "now also"} ${list(tags)}`;
    if (tags.length > 0) return { ...say("enum", "enum narrowed", "enum widened", detail), steps: [...steps, { key }] };
  }
  const keyword = keywordOf(demand);
  if (keyword) {
    const [was, is] = [before, after].map((place) => place.valuesOf(keyword)[0]);
    return say(keyword, "constraint tightened", "constraint loosened", `${keyword} ${transition(was, is)}`);
  }
  return say(
    "alternatives",
    "alternatives narrowed",
    "alternatives widened",
    "a union, condition or reference differs",
  );
}

function constants(place: SchemaPlace): unknown[] {
  return [...new Set([...place.valuesOf("enum").flat(), ...place.valuesOf("const")])];
}

function list(values: unknown[]): string {
  return brief(values, 100).slice(1).replace(/]$/, "");
}

/** The properties that a union of objects is told apart by. */
function tagsIn({ parts }: Op<"any">): Set<string> {
  return new Set(parts.flatMap(splitConjuncts).flatMap((part) => (part.op === "property" ? part.key : [])));
}

function keywordOf(demand: Formula): string | undefined {
  if (demand.op === "unique") return "uniqueItems";
  if (demand.op !== "bound") return ["multipleOf", "pattern", "format"].find((op) => op === demand.op);
  return [...BOUNDS].find(
    ([, { on, isMin, isExclusive }]) =>
      on === demand.on && isMin === demand.isMin && isExclusive === demand.isExclusive,
  )![0];
}

function typeNames({ formula }: SchemaPlace, solve: Solve): string {
  const types: string[] = TYPES.filter((type) => solve(all([ofType(type), formula])) !== "none");
  if (types.length === TYPES.length) return "anything";
  const names = types.filter((type) => type !== "integer" || !types.includes("fraction"));
  return names.join(" or ").replace("fraction", "number") || "nothing";
}
