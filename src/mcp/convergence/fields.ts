// Where two forms of one tool differ.
import { canonical } from "../catalog/digest.js";
import { isObject } from "../catalog/tool.js";

/** The keys that lead to a value in a tool. */
export type Field = string[];

/** Their order means nothing, and in some languages it changes from run to run. */
const SETS = new Set(["required", "enum", "type"]);

export function valueAt(value: unknown, field: Field): unknown {
  return field.reduce((inner, key) => (isObject(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), value);
}

/** The outermost fields that differ. A list is one value. */
export function differingFields(a: unknown, b: unknown, field: Field = []): Field[] {
  if (isObject(a) && isObject(b)) {
    const keys = new Set([...Object.keys(a), ...Object.keys(b)]);
    return [...keys].flatMap((key) => differingFields(valueAt(a, [key]), valueAt(b, [key]), [...field, key]));
  }
  const text = (value: unknown): string =>
    canonical(Array.isArray(value) && SETS.has(field.at(-1)!) ? value.map(canonical).sort() : value);
  return text(a) === text(b) ? [] : [field];
}

export function isSame(a: unknown, b: unknown): boolean {
  return differingFields(a, b).length === 0;
}

/** One of them holds the other. */
export function overlap(a: Field, b: Field): boolean {
  return a.every((key, depth) => depth >= b.length || key === b[depth]);
}
