import { defineShippedFault, MOVES_RESULTS } from "./fault.js";
import { replayFirstResult } from "./replay.js";

export const answersCached = defineShippedFault({
  name: "answers-cached",
  layer: "edge",
  about: "A cache answers each tool's calls with the first result that it saw, so the server never gets them.",
  exposes: MOVES_RESULTS,
  arm: replayFirstResult,
});
