import { z } from "zod";
import { toolError } from "../replies.js";
import { defineShippedFault, onCalls } from "./fault.js";

export const toolErrorFault = defineShippedFault({
  name: "tool-error",
  layer: "handler",
  about: "Calls return an `isError` result. Everything outside the handler sees an HTTP 200.",
  options: {
    text: z.string().default("The operation failed.").describe("What the result says."),
    structured: z.boolean().default(false).describe("Whether `structuredContent` holds the error too."),
  },
  arm({ text, structured }) {
    const failure = { ...toolError(text), ...(structured && { structuredContent: { error: text } }) };
    return onCalls({ result: ({ structuredContent: _, ...rest }) => ({ ...rest, ...failure }) });
  },
});
