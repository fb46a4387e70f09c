import { z } from "zod";
import { defineShippedFault } from "./fault.js";
import { alongside, IN_PROCESS } from "./in-process.js";

export const stdoutPolluted = defineShippedFault({
  name: "stdout-polluted",
  ...IN_PROCESS,
  about: "Each new process prints a banner on stdout before its first reply.",
  options: { text: z.string().min(1).default("Server started").describe("The line that it prints.") },
  arm:
    ({ text }) =>
    ({ isFirst }) =>
      isFirst ? alongside({ stdout: `${text}\n` }) : undefined,
});
