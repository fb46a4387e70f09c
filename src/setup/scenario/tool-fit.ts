import type { FakeTool } from "../../../fakes/release.js";
import { InputError, type Place } from "../../base/problem.js";
import { violationOf } from "../../mcp/catalog/validator.js";

/** Why calls to a fake tool would fail while nothing is wrong. */
export function misfitOf({ definition, arguments: args, result }: FakeTool): string | undefined {
  const { inputSchema, outputSchema } = definition;
  const ofArguments = violationOf(inputSchema!, args);
  if (ofArguments) return `its arguments don't fit its inputSchema: ${ofArguments}`;
  const ofResult = outputSchema && violationOf(outputSchema, result.structuredContent);
  return ofResult && `what it returns doesn't fit its outputSchema: ${ofResult}`;
}

export function refuseMisfits(tool: FakeTool, place: Place): void {
  const misfit = misfitOf(tool);
  if (!misfit) return;
  throw new InputError({
    ...place,
    message: `tool "${tool.definition.name}": ${misfit}`,
    next: 'Mend the schema, or give "arguments" and "returns" that fit.',
  });
}
