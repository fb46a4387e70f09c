// What a tool and its result look like on each revision's wire.
import type { Tool } from "../../src/catalog/tool.js";
import { isObject } from "../../src/catalog/tool.js";
import { isModern, MODERN } from "../../src/protocol/versions.js";
import type { JsonObject } from "../../src/protocol/wire.js";

const STRUCTURED = "2025-06-18";

const FIELD_LIFE: Record<string, { from: string; until?: string }> = {
  annotations: { from: "2025-03-26" },
  title: { from: STRUCTURED },
  outputSchema: { from: STRUCTURED },
  _meta: { from: STRUCTURED },
  icons: { from: "2025-11-25" },
  execution: { from: "2025-11-25", until: MODERN },
};

export function toolOnWire(tool: Tool, protocol: string): Tool {
  const served = { ...tool };
  for (const [field, { from, until }] of Object.entries(FIELD_LIFE)) {
    if (protocol < from || (until !== undefined && protocol >= until)) delete served[field];
  }
  if (!isModern(protocol) && served.outputSchema?.type !== "object") delete served.outputSchema;
  return Object.freeze(served);
}

export function resultOnWire(result: JsonObject, protocol: string): JsonObject {
  const { structuredContent, ...plain } = result;
  return isModern(protocol) || (protocol >= STRUCTURED && isObject(structuredContent)) ? result : plain;
}

/** Bad arguments were a protocol error until this revision made them a result that the model can read. */
export function reportsBadArgumentsInResult(protocol: string): boolean {
  return protocol >= "2025-11-25";
}
