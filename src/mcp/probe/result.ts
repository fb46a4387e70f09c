import { findViolation } from "../catalog/validator.js";
import { isObject, type JsonObject } from "../protocol/wire.js";

/** Why a strict client would reject the result of a call that did not report an error. */
export function findResultProblem(
  { content, structuredContent, isError = false }: JsonObject,
  outputSchema?: unknown,
): string | undefined {
  if (!Array.isArray(content) || !content.every(isContentBlock)) return "the result has no valid content list";
  if (typeof isError !== "boolean") return "isError is neither true nor false";
  if (!outputSchema || isError) return undefined;
  if (structuredContent === undefined) return "the tool has an outputSchema, but gave no structuredContent";
  const violation = findViolation(outputSchema, structuredContent);
  return violation && `structuredContent breaks the outputSchema: ${violation}`;
}

/** The strings that each type of block must have. */
const BLOCKS = new Map<unknown, string[]>([
  ["text", ["text"]],
  ["image", ["data", "mimeType"]],
  ["audio", ["data", "mimeType"]],
  ["resource_link", ["uri", "name"]],
]);

function isContentBlock(block: unknown): boolean {
  if (!isObject(block)) return false;
  if (block.type === "resource") return ["text", "blob"].some((body) => hasStrings(block.resource, ["uri", body]));
  return BLOCKS.has(block.type) && hasStrings(block, BLOCKS.get(block.type)!);
}

function hasStrings(value: unknown, keys: string[]): boolean {
  return isObject(value) && keys.every((key) => typeof value[key] === "string");
}
