import type { Outcome } from "../../mcp/protocol/outcome.js";
import type { WorkflowRun } from "../recording.js";

/** Adds up one run of a workflow, in a scenario and in production alike. */
export class RunCost {
  /** How the first of its tasks that failed ended. */
  failure: Outcome | undefined;
  tasksDone = 0;
  modelTurns = 0;
  billedUnits = 0;
  #attempts = 0;
  #responseBytes = 0;

  called(responseBytes: number): void {
    this.#attempts++;
    this.#responseBytes += responseBytes;
  }

  taskEnded(outcome: Outcome): void {
    if (outcome === "ok") this.tasksDone++;
    else this.failure ??= outcome;
  }

  /** Unless told otherwise, a run needs one turn to choose each task that it got done, and one to answer. */
  ended(outcome: Outcome, plannedTurns = this.tasksDone + 1): Omit<WorkflowRun, "agent" | "workflow"> {
    return {
      type: "workflow_run",
      outcome,
      attempts: this.#attempts,
      responseBytes: this.#responseBytes,
      billedUnits: this.billedUnits,
      extraTurns: Math.max(0, this.modelTurns - plannedTurns),
    };
  }
}
