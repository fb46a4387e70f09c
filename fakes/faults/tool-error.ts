import { z } from "zod";
import { toolError as errorResult } from "../replies.js";
import { defineFault } from "./fault.js";

export const toolError = defineFault({
  name: "tool-error",
  layer: "handler",
  about: "Calls fail with an `isError` result, which is a 200 to everything outside the handler.",
  options: { text: z.string().default("The operation failed.").describe("What the result says.") },
  arm({ text }) {
    const failure = errorResult(text);
    return ({ method }) =>
      method === "tools/call"
        ? { result: ({ structuredContent: _, ...rest }) => ({ ...rest, ...failure }) }
        : undefined;
  },
});
