import { defineShippedFault } from "./fault.js";
import { alongside, IN_PROCESS } from "./in-process.js";

export const stdoutUnflushed = defineShippedFault({
  name: "stdout-unflushed",
  ...IN_PROCESS,
  about: "Replies sit in a buffer until stdin closes.",
  arm: () => () => alongside({ buffered: true }),
});
