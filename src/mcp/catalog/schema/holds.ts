import { canonical } from "../digest.js";
import { spend } from "../effort.js";
import { compilePattern } from "../regex.js";
import type { JsonObject } from "../tool.js";
import { hasFormat } from "./formats.js";
import { type Formula, jsonType, typeFamily } from "./formula.js";

/** Undefined where the answer depends on something opaque. */
type Truth = boolean | undefined;

function negate(truth: Truth): Truth {
  return truth === undefined ? undefined : !truth;
}

function every<T>(list: T[], test: (item: T) => Truth): Truth {
  let truth: Truth = true;
  for (const item of list) {
    const result = test(item);
    if (result === false) return false;
    truth &&= result;
  }
  return truth;
}

function measure(value: unknown): number {
  if (typeof value === "number") return value;
  return (typeof value === "string" ? [...value] : Array.isArray(value) ? value : Object.keys(value as object)).length;
}

/** Whether a formula is true of a value. It steers the search: only ajv vouches for a witness. */
export function holds(formula: Formula, value: unknown): Truth {
  spend();
  if ("on" in formula && formula.on !== typeFamily(jsonType(value))) return true;
  const object = value as JsonObject;
  const array = value as unknown[];
  switch (formula.op) {
    case "all":
      return every(formula.parts, (part) => holds(part, value));
    case "any":
      return negate(every(formula.parts, (part) => negate(holds(part, value))));
    case "not":
      return negate(holds(formula.of, value));
    case "later":
      return holds(formula.get(), value);
    case "type":
      return formula.types.includes(jsonType(value));
    case "enum":
      return formula.forms.has(canonical(value));
    case "bound": {
      const size = measure(value);
      return size === formula.limit ? !formula.isExclusive : size > formula.limit === formula.isMin;
    }
    case "multipleOf":
      return Number.isInteger((value as number) / formula.divisor);
    case "pattern":
      return compilePattern(formula.text)?.test(value as string);
    case "format":
      return hasFormat(formula.text, value as string);
    case "required":
      return Object.hasOwn(object, formula.key);
    case "property":
      return !Object.hasOwn(object, formula.key) || holds(formula.of, object[formula.key]);
    case "properties":
      return every(Object.keys(object), (key) => {
        const applies = holds(formula.keys, key);
        const fits = applies === false || holds(formula.of, object[key]);
        return applies ? fits : fits || undefined;
      });
    case "item":
      return formula.index >= array.length || holds(formula.of, array[formula.index]);
    case "items":
      return every(array.slice(formula.from), (element) => holds(formula.of, element));
    case "unique":
      return new Set(array.map(canonical)).size === array.length;
    case "opaque":
      return undefined;
  }
}
