// A schema as logic, with no dialect or spelling left in it. Equal formulas are one object.

import { remember } from "../../../base/memo.js";
import { canonical } from "../digest.js";

/** Disjoint, so `number` is the second and third together. Examples prefer the earlier ones. */
export const TYPES = ["string", "integer", "fraction", "boolean", "object", "array", "null"] as const;
export type Type = (typeof TYPES)[number];
export type TypeFamily = Exclude<Type, "integer" | "fraction"> | "number";

/** An atom with `on` says nothing of values outside that family. */
type Body =
  | { op: "all"; parts: Formula[] }
  | { op: "any"; parts: Formula[] }
  | { op: "not"; of: Formula }
  | { op: "later"; get: () => Formula }
  | { op: "type"; types: Type[] }
  | { op: "enum"; values: unknown[]; forms: Set<string> }
  /** On a number itself, or else on a length or size. */
  | { op: "bound"; on: TypeFamily; isMin: boolean; limit: number; isExclusive: boolean }
  | { op: "multipleOf"; on: "number"; divisor: number }
  | { op: "pattern" | "format"; on: "string"; text: string }
  | { op: "required"; on: "object"; key: string }
  | { op: "property"; on: "object"; key: string; of: Formula }
  /** Every property whose name fits `keys` has a value that fits `of`. */
  | { op: "properties"; on: "object"; keys: Formula; of: Formula }
  | { op: "item"; on: "array"; index: number; of: Formula }
  | { op: "items"; on: "array"; from: number; of: Formula }
  | { op: "unique"; on: "array" }
  /** What we can't reason about. It is known to equal only itself. */
  | { op: "opaque" };

export type Formula = Body & { id: number; negation?: Formula };
export type Op<Name> = Formula & { op: Name };

let count = 0;
const interned = new Map<string, Formula>();

function intern(key: string, body: Body): Formula {
  return remember(interned, `${body.op} ${key}`, () => ({ ...body, id: count++ }));
}

export const TRUE = intern("", { op: "all", parts: [] });
export const FALSE = intern("", { op: "any", parts: [] });
TRUE.negation = FALSE;
FALSE.negation = TRUE;

function join(op: "all" | "any", formulas: Formula[], neutral: Formula): Formula {
  const distinct = new Set<Formula>();
  for (const formula of formulas) {
    if (formula === neutral.negation) return formula;
    if (formula.op !== op) distinct.add(formula);
    else for (const part of formula.parts) distinct.add(part);
  }
  const parts = [...distinct];
  return parts.length > 1 ? intern(parts.map(({ id }) => id).join(), { op, parts }) : (parts[0] ?? neutral);
}

export function all(parts: Formula[]): Formula {
  return join("all", parts, TRUE);
}

export function any(parts: Formula[]): Formula {
  return join("any", parts, FALSE);
}

export function not(of: Formula): Formula {
  of.negation ??= { op: "not", of, id: count++, negation: of };
  return of.negation;
}

export function splitConjuncts(formula: Formula): Formula[] {
  return formula.op === "all" ? formula.parts : [formula];
}

export function implies(condition: Formula, consequence: Formula): Formula {
  return any([not(condition), consequence]);
}

/** Stands for a formula that is still being built, which is how recursion is written. */
export function later(get: () => Formula): Formula {
  return { op: "later", get, id: count++ };
}

export function ofType(...given: Type[]): Formula {
  const types = TYPES.filter((type) => given.includes(type));
  return intern(types.join(), { op: "type", types });
}

export function among(values: unknown[]): Formula {
  const forms = values.map(canonical);
  return values.length > 0 ? intern(forms.join(), { op: "enum", values, forms: new Set(forms) }) : FALSE;
}

export function bound(on: TypeFamily, isMin: boolean, limit: number, isExclusive = false): Formula {
  return intern(`${on} ${isMin} ${limit} ${isExclusive}`, { op: "bound", on, isMin, limit, isExclusive });
}

export function multipleOf(divisor: number): Formula {
  return intern(String(divisor), { op: "multipleOf", on: "number", divisor });
}

export function matching(op: "pattern" | "format", text: string): Formula {
  return intern(text, { op, on: "string", text });
}

export function required(key: string): Formula {
  return intern(key, { op: "required", on: "object", key });
}

/** Unlike `required`, this is false of anything but an object. */
export function has(key: string): Formula {
  return all([ofType("object"), required(key)]);
}

export function property(key: string, of: Formula): Formula {
  return of === TRUE ? TRUE : intern(`${of.id} ${key}`, { op: "property", on: "object", key, of });
}

export function properties(keys: Formula, of: Formula): Formula {
  if (of === TRUE || keys === FALSE) return TRUE;
  return intern(`${keys.id} ${of.id}`, { op: "properties", on: "object", keys, of });
}

export function item(index: number, of: Formula): Formula {
  return of === TRUE ? TRUE : intern(`${index} ${of.id}`, { op: "item", on: "array", index, of });
}

export function itemsFrom(from: number, of: Formula): Formula {
  return of === TRUE ? TRUE : intern(`${from} ${of.id}`, { op: "items", on: "array", from, of });
}

export const UNIQUE = intern("", { op: "unique", on: "array" });

export function opaque(identity: string): Formula {
  return intern(identity, { op: "opaque" });
}

export function jsonType(value: unknown): Type {
  if (typeof value === "number") return Number.isInteger(value) ? "integer" : "fraction";
  return value === null ? "null" : Array.isArray(value) ? "array" : (typeof value as Type);
}

export function typeFamily(type: Type): TypeFamily {
  return type === "integer" || type === "fraction" ? "number" : type;
}
