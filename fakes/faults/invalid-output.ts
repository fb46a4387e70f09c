import { z } from "zod";
import type { JsonObject } from "../../src/mcp/protocol/wire.js";
import { textResult } from "../replies.js";
import { defineShippedFault, onCalls } from "./fault.js";

/** What each way leaves of the structured content. */
const BREAKS = {
  "wrong-type"(original) {
    const [key] = Object.keys(original);
    if (key === undefined) return undefined;
    return { ...original, [key]: typeof original[key] === "object" ? "unexpected" : { unexpected: true } };
  },
  "extra-key": (original) => ({ ...original, unexpected: true }),
  "text-only": () => undefined,
} satisfies Record<string, (original: JsonObject) => JsonObject | undefined>;

export const invalidOutput = defineShippedFault({
  name: "invalid-output",
  layer: "handler",
  about: "A successful result breaks the tool's outputSchema.",
  options: {
    how: z
      .enum(Object.keys(BREAKS) as (keyof typeof BREAKS)[])
      .default("wrong-type")
      .describe("Whether a field changes its type, a field is added, or the structured content is left out."),
  },
  arm: ({ how }) =>
    onCalls({
      result(result) {
        if (result.isError) return result;
        // A tool that has no outputSchema can still break the shape that every result must have.
        if (!("structuredContent" in result)) return { ...result, content: [{ type: "text" }] };
        const { structuredContent, ...rest } = result;
        const broken = BREAKS[how]((structuredContent ?? {}) as JsonObject);
        return broken ? { ...rest, ...textResult(JSON.stringify(broken)), structuredContent: broken } : rest;
      },
    }),
});
