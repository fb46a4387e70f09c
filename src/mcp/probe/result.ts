import { findViolation } from "../catalog/validator.js";
import type { JsonObject } from "../protocol/wire.js";

/** Why a client would reject a well-formed result of a tool that has this outputSchema. */
export function findResultProblem(
  { structuredContent, isError }: JsonObject,
  outputSchema?: unknown,
): string | undefined {
  if (!outputSchema || isError) return undefined;
  if (structuredContent === undefined) return "the tool has an outputSchema, but gave no structuredContent";
  const violation = findViolation(outputSchema, structuredContent);
  return violation && `structuredContent breaks the outputSchema: ${violation}`;
}
