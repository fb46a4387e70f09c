import { jsonOrNothing } from "../../base/json.js";
import { isObject, type JsonObject } from "./tool.js";

/**
 * How a call's result misses the expected value, in words that hold nothing of the result. A string must occur in its
 * text. Anything else must be part of its structured content, or else of its text read as JSON.
 */
export function findMismatch(expected: unknown, result: JsonObject): string | undefined {
  if (expected === undefined) return undefined;
  const blocks: unknown[] = Array.isArray(result.content) ? result.content : [];
  const texts = blocks.flatMap((block) => (isObject(block) && typeof block.text === "string" ? [block.text] : []));
  if (typeof expected === "string") {
    const isFound = result.structuredContent === expected || texts.some((text) => text.includes(expected));
    return isFound ? undefined : `the result's text does not contain ${JSON.stringify(expected)}`;
  }
  const answers = result.structuredContent === undefined ? texts.flatMap(jsonIn) : [result.structuredContent];
  if (answers.length === 0) return "the result has neither structured content nor JSON text";
  const misses = answers.map((answer) => missIn(answer, expected, "result"));
  return misses.includes(undefined) ? undefined : misses[0];
}

function jsonIn(text: string): unknown[] {
  const value = jsonOrNothing(text);
  return value === undefined ? [] : [value];
}

function missIn(actual: unknown, expected: unknown, path: string): string | undefined {
  if (Array.isArray(expected)) {
    if (!Array.isArray(actual) || actual.length !== expected.length) {
      return `${path} is not a list of ${expected.length}`;
    }
    return expected.map((item, index) => missIn(actual[index], item, `${path}[${index}]`)).find(Boolean);
  }
  if (!isObject(expected)) return actual === expected ? undefined : `${path} is not ${JSON.stringify(expected)}`;
  if (!isObject(actual)) return `${path} is not an object`;
  return Object.entries(expected)
    .map(([key, part]) =>
      Object.hasOwn(actual, key) ? missIn(actual[key], part, `${path}.${key}`) : `${path}.${key} is missing`,
    )
    .find(Boolean);
}
