import { z } from "zod";
import { defineShippedFault, onCalls } from "./fault.js";
import { alongside, IN_PROCESS } from "./in-process.js";

export const processExits = defineShippedFault({
  name: "process-exits",
  ...IN_PROCESS,
  about: "The process ends by itself.",
  options: {
    when: z
      .enum(["at-once", "after-call"])
      .default("at-once")
      .describe("Whether it ends before any answer, or just after it has answered a call."),
    code: z.int().min(0).max(255).default(1).describe("Its exit code."),
  },
  arm({ when, code }) {
    const exit = `exit code ${code}`;
    return when === "at-once" ? () => ({ answer: { cut: exit } }) : onCalls(alongside({ exit }));
  },
});
