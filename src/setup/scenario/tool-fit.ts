import type { FakeTool } from "../../../fakes/release.js";
import { InputError, type Place } from "../../base/problem.js";
import { findViolation } from "../../mcp/catalog/validator.js";

/** Why calls to a fake tool would fail while nothing is wrong. */
export function whyCallsFail({ definition, arguments: args, result }: FakeTool): string | undefined {
  const { inputSchema, outputSchema } = definition;
  const ofArguments = findViolation(inputSchema!, args);
  if (ofArguments) return `its arguments don't fit its inputSchema: ${ofArguments}`;
  const ofResult = outputSchema && findViolation(outputSchema, result.structuredContent);
  return ofResult && `what it returns doesn't fit its outputSchema: ${ofResult}`;
}

export function refuseFailingTools(tool: FakeTool, place: Place): void {
  const misfit = whyCallsFail(tool);
  if (!misfit) return;
  throw new InputError({
    ...place,
    message: `tool "${tool.definition.name}": ${misfit}`,
    next: 'Mend the schema, or give "arguments" and "returns" that fit.',
  });
}
