import { textResult } from "../replies.js";
import { type Decision, defineFault } from "./fault.js";

// A tool that has no outputSchema can still break the shape that every result must have.
const BREAK: Decision = {
  result: (result) => {
    if (result.isError) return result;
    if (!("structuredContent" in result)) return { ...result, content: [{ type: "text" }] };
    const { structuredContent, ...rest } = result;
    const [key] = Object.keys(structuredContent ?? {});
    if (key === undefined) return rest;
    const original = structuredContent as Record<string, unknown>;
    const broken = { ...original, [key]: typeof original[key] === "object" ? "unexpected" : { unexpected: true } };
    return { ...rest, ...textResult(JSON.stringify(broken)), structuredContent: broken };
  },
};

export const invalidOutput = defineFault({
  name: "invalid-output",
  layer: "handler",
  about: "A successful result breaks the tool's outputSchema: one field changes its type.",
  arm: () => (exchange) => (exchange.method === "tools/call" ? BREAK : undefined),
});
