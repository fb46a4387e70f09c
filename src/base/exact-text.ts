import { orNothing } from "./attempt.js";

/**
 * A text that two values share only if they are alike, down to the order of their keys. JSON alone would take Infinity
 * for null, and a Map for any other. Undefined if the value holds a function, or anything else that isn't plain data.
 */
export function exactText(value: unknown): string | undefined {
  return orNothing(() => textOf(value));
}

function textOf(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "number") return Object.is(value, -0) ? "-0" : String(value);
  if (value === null || value === undefined || typeof value === "boolean") return String(value);
  if (Array.isArray(value)) return `[${Array.from(value, textOf).join()}]`;
  const prototype = Object.getPrototypeOf(value);
  if (prototype !== Object.prototype && prototype !== null) throw new TypeError("not plain data");
  let text = "{";
  for (const key of Object.keys(value)) text += `${JSON.stringify(key)}:${textOf(value[key as keyof object])},`;
  return `${text}}`;
}
