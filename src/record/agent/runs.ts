import type { Outcome } from "../../mcp/protocol/outcome.js";
import type { Clock } from "../../mcp/protocol/wire.js";
import { RunCost } from "../../model/agent/run-cost.js";
import type { AgentLog } from "../../model/agent/task.js";
import type { Approval, WorkflowRun } from "../../model/recording.js";
import type { AgentConfig } from "../../setup/scenario/agent-config.js";

type Unsigned<E> = Omit<E, "agent" | "workflow">;

/**
 * Passes on what an agent writes down, and joins its tasks into runs of its workflow. A run ends at its first failed task.
 * Its model takes a turn for each call and one to answer, and each call that gets a usable result is billed one unit.
 */
export function joiningRuns(
  agentLog: AgentLog,
  { tasks, approval }: NonNullable<AgentConfig["runs"]>,
  clock: Clock,
  emit: (event: Unsigned<WorkflowRun> | Unsigned<Approval>) => void,
): AgentLog {
  let run = new RunCost();

  function end(outcome: Outcome): void {
    run.modelTurns++;
    const ended = run.ended(outcome);
    run = new RunCost();
    if (outcome !== "ok" || approval === undefined) emit(ended);
    else
      clock.after(approval, () => {
        emit({ type: "approval", decision: "approved", milliseconds: approval });
        emit(ended);
      });
  }

  return (entry) => {
    agentLog(entry);
    const { layer, method, outcome, bytes } = entry;
    if (layer === "workflow") {
      run.taskEnded(outcome);
      if (run.failure || run.tasksDone === tasks) end(outcome);
    } else if (method === "tools/call") {
      run.called(bytes);
      run.modelTurns++;
      if (outcome === "ok") run.billedUnits++;
    }
  };
}
