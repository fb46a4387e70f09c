import type { Untried } from "../../model/metrics/untried.js";

/** Each failure, and the option with which `calibrate` causes it. */
export const UNTRIED_WORDS: Record<Untried, { what: string; option?: string }> = {
  is_error: { what: "a returned isError", option: "--failing-call" },
  raised: { what: "a raised error", option: "--raising-call" },
  unknown_tool: { what: "a call to an unknown tool" },
  dependency_error: { what: "a dependency's error", option: "--dependency" },
  dependency_timeout: { what: "a dependency's timeout", option: "--dependency" },
  hang_ups: { what: "a caller that hangs up", option: "--dependency" },
  "4xx": { what: "a 4xx other than 400", option: "--token-env" },
  "5xx": { what: "a 5xx" },
  own_answers: { what: "the gateway's own answers" },
};
