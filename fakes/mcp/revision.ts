// What a tool and its result look like on each revision's wire.
import type { Tool } from "../../src/mcp/catalog/tool.js";
import { isObject } from "../../src/mcp/catalog/tool.js";
import { isModern, MODERN } from "../../src/mcp/protocol/versions.js";
import type { JsonObject } from "../../src/mcp/protocol/wire.js";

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

/** A prompt, resource or template in its list, without what getting or reading it gives. */
export function offerOnWire({ returns, text, blob, title, ...item }: JsonObject, protocol: string): JsonObject {
  const name = item.name ?? item.uri ?? item.uriTemplate;
  return { ...item, name, ...(title !== undefined && protocol >= STRUCTURED && { title }) };
}

export function resultOnWire(result: JsonObject, protocol: string): JsonObject {
  const { structuredContent, ...plain } = result;
  return isModern(protocol) || (protocol >= STRUCTURED && isObject(structuredContent)) ? result : plain;
}

export function allowsBatches(protocol: string | undefined): boolean {
  return protocol === "2025-03-26";
}

/** Bad arguments were a protocol error until this revision made them a result that the model can read. */
export function reportsBadArgumentsInResult(protocol: string): boolean {
  return protocol >= "2025-11-25";
}
