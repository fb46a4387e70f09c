import { duration } from "../../src/base/validate.js";
import { defineShippedFault, onCalls } from "./fault.js";

export const slowHandler = defineShippedFault({
  name: "slow-handler",
  layer: "handler",
  about: "Each tool call takes longer.",
  options: { by: duration.prefault("8s").describe("The time added to each call.") },
  arm: ({ by }) => onCalls({ delay: by }),
});
