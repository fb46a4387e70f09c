import { emptyReply } from "../replies.js";
import { defineShippedFault } from "./fault.js";

// The name is reserved and never resolves, so a client that does follow hands its token to nobody.
const answer = emptyReply(307, { location: "http://mcp.invalid/mcp/" });

export const redirected = defineShippedFault({
  name: "redirected",
  layer: "edge",
  about: "The endpoint answers 307, to its path with a trailing slash on another origin.",
  arm: () => () => ({ answer }),
});
