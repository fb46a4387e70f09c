import { defineFault } from "./fault.js";
import { alongside, IN_PROCESS } from "./in-process.js";

export const stdoutUnflushed = defineFault({
  name: "stdout-unflushed",
  ...IN_PROCESS,
  about: "Replies sit in a buffer until stdin closes.",
  arm: () => () => alongside({ buffered: true }),
});
