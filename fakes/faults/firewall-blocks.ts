import { htmlReply } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const firewallBlocks = defineShippedFault({
  name: "firewall-blocks",
  layer: "edge",
  about: "A firewall answers with a 403 page and no authorization challenge.",
  arm: () => () => ({ answer: htmlReply(403, "Request blocked") }),
});
