import { z } from "zod";
import { defineShippedFault } from "./fault.js";
import { alongside, IN_PROCESS } from "./in-process.js";

const KIB_OF_LOG = `${"debug ".padEnd(63, ".")}\n`.repeat(16);

export const stderrFloods = defineShippedFault({
  name: "stderr-floods",
  ...IN_PROCESS,
  about: "Each new process writes more to stderr than a pipe holds, and replies only after the client has read it.",
  options: { kib: z.int().min(1).max(16_384).default(256).describe("How many KiB it writes to stderr.") },
  arm({ kib }) {
    const flood = alongside({ stderr: KIB_OF_LOG.repeat(kib) });
    return ({ isFirst }) => (isFirst ? flood : undefined);
  },
});
