import { z } from "zod";
import { textResult } from "../replies.js";
import { defineShippedFault, onCalls } from "./fault.js";

export const errorAsSuccess = defineShippedFault({
  name: "error-as-success",
  layer: "handler",
  about: "A failure comes back as ordinary text, with no `isError`.",
  options: { text: z.string().default("Error: could not reach the database.").describe("What the result says.") },
  arm({ text }) {
    const failure = textResult(text);
    return onCalls({ result: ({ structuredContent: _, ...rest }) => ({ ...rest, ...failure }) });
  },
});
