import { findResultProblem } from "../../mcp/probe/result.js";
import { classifyResponse, classifyStatus, type Outcome } from "../../mcp/protocol/outcome.js";
import type { Answer, JsonObject } from "../../mcp/protocol/wire.js";
import type { Task } from "./task.js";

/** A call that the wire calls `ok` is still of no use to its client if the result breaks the tool's schema. */
export function classifyResult(result: JsonObject | undefined, outputSchema: unknown): Outcome {
  return result && findResultProblem(result, outputSchema) === undefined ? "ok" : "invalid_result";
}

/** Only the workflow can tell a valid answer from a true one. */
export function classifyTask(call: Outcome, result: JsonObject | undefined, task: Pick<Task, "isRight">): Outcome {
  return call === "ok" && !task.isRight(result!) ? "wrong_answer" : call;
}

/** The agent's registry offers nothing for the job. */
export const NO_TOOL: Outcome = "contract_mismatch";

/** The SDKs' own errors blur their causes, so the cause is read from the wire. If that was fine, the SDK refused the result. */
export function rejectionCause(method: string, answer: Answer | undefined, tool?: string): Outcome {
  if (!answer) return "invalid_result";
  if ("cut" in answer) return "transport_error";
  const ofStatus = classifyStatus(answer.status, answer.headers);
  if (ofStatus !== "ok") return ofStatus;
  if (!answer.message) return "bad_framing";
  const ofResponse = classifyResponse(method, answer.message, tool);
  return ofResponse === "ok" ? "invalid_result" : ofResponse;
}
