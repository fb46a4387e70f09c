import { MINUTE } from "../../src/base/duration.js";
import { duration } from "../../src/base/validate.js";
import { defineShippedFault } from "./fault.js";

export const backlogGrows = defineShippedFault({
  name: "backlog-grows",
  layer: "handler",
  about: "Calls come faster than they are served, so each waits longer than the one before.",
  options: { by: duration.prefault("1s").describe("How much the wait grows each minute.") },
  arm({ by }, { clock }) {
    const since = clock.now();
    return ({ method }) =>
      method === "tools/call" ? { delay: Math.round((by * (clock.now() - since)) / MINUTE) } : undefined;
  },
});
