import { z } from "zod";
import { bearerChallenge } from "../replies.js";
import { defineShippedFault, onCalls } from "./fault.js";

export const scopeMissing = defineShippedFault({
  name: "scope-missing",
  layer: "http",
  about: "Calls get a 403 with `insufficient_scope`. Connecting and listing work, and a new token doesn't help.",
  options: {
    scope: z
      .string()
      .regex(/^[ !#-[\]-~]+$/, "is not a legal OAuth scope")
      .default("tools:call")
      .describe("The scope that the challenge asks for."),
  },
  arm: ({ scope }) => onCalls({ answer: bearerChallenge(403, { error: "insufficient_scope", scope }) }),
});
