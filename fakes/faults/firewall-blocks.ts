import { htmlReply } from "../replies.js";
import { defineFault } from "./fault.js";

export const firewallBlocks = defineFault({
  name: "firewall-blocks",
  layer: "edge",
  about: "A firewall answers with a 403 page and no authorization challenge.",
  arm: () => () => ({ answer: htmlReply(403, "Request blocked") }),
});
