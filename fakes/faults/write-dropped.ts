import { defineShippedFault, MOVES_RESULTS } from "./fault.js";
import { replayFirstResult } from "./replay.js";

export const writeDropped = defineShippedFault({
  name: "write-dropped",
  layer: "handler",
  about: "A call gets the tool's usual successful result, but the tool is never run.",
  exposes: MOVES_RESULTS,
  arm: replayFirstResult,
});
