import type { ProcessReply } from "../mcp/stdio-output.js";
import type { Decision } from "./fault.js";

/** Where a fault of a stdio process stands. */
export const IN_PROCESS = { layer: "handler", needs: "stdio" } as const;

/** Has the process do something besides writing its reply. */
export function alongside(process: ProcessReply["process"]): Decision {
  return { reply: (reply: ProcessReply): ProcessReply => ({ ...reply, process: { ...reply.process, ...process } }) };
}
