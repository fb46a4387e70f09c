import { flawOfResult } from "../monitor/result.js";
import type { Outcome } from "../protocol/outcome.js";
import type { JsonObject } from "../protocol/wire.js";
import type { Task } from "./task.js";

/** A call that the wire calls `ok` is still of no use to its client if the result breaks the tool's schema. */
export function outcomeOfCall(wire: Outcome, result: JsonObject | undefined, task: Task): Outcome {
  if (wire !== "ok") return wire;
  return result && flawOfResult(result, task.call?.tool.outputSchema) === undefined ? "ok" : "invalid_result";
}

/** Only the workflow can tell a valid answer from a true one. */
export function outcomeOfTask(call: Outcome, result: JsonObject | undefined, task: Task): Outcome {
  return call === "ok" && !task.isRight(result!) ? "wrong_answer" : call;
}

/** The agent's registry offers nothing for the job. */
export const NO_TOOL: Outcome = "contract_mismatch";
