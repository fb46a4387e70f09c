import { z } from "zod";
import { htmlReply } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const firewallBlocks = defineShippedFault({
  name: "firewall-blocks",
  layer: "edge",
  about: "A firewall answers with a page of its own and no authorization challenge.",
  options: { status: z.int().min(400).max(499).default(403).describe("The HTTP status.") },
  arm:
    ({ status }) =>
    () => ({ answer: htmlReply(status, "Request blocked") }),
});
