import { z } from "zod";
import { toolError } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const toolRaises = defineShippedFault({
  name: "tool-raises",
  layer: "handler",
  about: "Tools throw an exception, which the SDK turns into an `isError` result with the HTTP status 200.",
  options: { text: z.string().default("Unexpected error.").describe("The exception's message.") },
  arm:
    ({ text }) =>
    ({ method, inside }) => {
      if (method !== "tools/call") return undefined;
      return {
        result({ structuredContent: _, ...rest }) {
          inside.isRaised = true;
          return { ...rest, ...toolError(text) };
        },
      };
    },
});
