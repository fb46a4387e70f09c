import { textReply } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const dependencyFails = defineShippedFault({
  name: "dependency-fails",
  layer: "dependency",
  about: "The dependency answers each call with a 503.",
  arm: () => () => ({ answer: textReply(503, "service unavailable") }),
});
