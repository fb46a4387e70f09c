import { textReply } from "../replies.js";
import { defineFault } from "./fault.js";

export const dependencyFails = defineFault({
  name: "dependency-fails",
  layer: "dependency",
  about: "The dependency answers each call with a 503.",
  arm: () => () => ({ answer: textReply(503, "service unavailable") }),
});
