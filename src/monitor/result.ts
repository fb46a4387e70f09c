import { violationOf } from "../catalog/validator.js";
import { isObject, type JsonObject } from "../protocol/wire.js";

/** Why a strict client would reject the result of a call that did not report an error. */
export function flawOfResult(
  { content, structuredContent, isError = false }: JsonObject,
  outputSchema?: unknown,
): string | undefined {
  if (!Array.isArray(content) || !content.every(isContentBlock)) return "the result has no valid content list";
  if (typeof isError !== "boolean") return "isError is neither true nor false";
  if (!outputSchema || isError) return undefined;
  if (structuredContent === undefined) return "the tool has an outputSchema, but gave no structuredContent";
  const violation = violationOf(outputSchema, structuredContent);
  return violation && `structuredContent breaks the outputSchema: ${violation}`;
}

function isContentBlock(block: unknown): boolean {
  return isObject(block) && typeof block.type === "string" && (block.type !== "text" || typeof block.text === "string");
}
