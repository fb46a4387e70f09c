import type { Tool } from "../../mcp/catalog/tool.js";
import type { Outcome } from "../../mcp/protocol/outcome.js";
import type { JsonObject } from "../../mcp/protocol/wire.js";

/** Something that an agent's users want done. */
export interface Task {
  purpose: string;
  /** Its weight among the tasks. */
  weight: number;
  /** The workflow can do without it. */
  optional: boolean;
  /** How the agent would do it. Absent when its registry offers no tool for the purpose. */
  call?: { tool: Tool; params: { name: string; arguments: JsonObject } };
  /** The business result: whether this answer is the true one. */
  isRight(result: JsonObject): boolean;
}

/** What an agent writes down of one request, or of one whole task. */
interface AgentLogEntry {
  layer: "client" | "workflow";
  method: string;
  tool: string;
  outcome: Outcome;
  httpStatus: number;
  errorCode: number;
  startedAt: number;
  bytes: number;
}

export type AgentLog = (entry: AgentLogEntry) => void;

/** Writes down how a task ended. One that the workflow can do without falls back instead of failing. */
export function finishTask(
  agentLog: AgentLog,
  task: Pick<Task, "purpose" | "optional"> & { call?: { params: { name: string } } },
  outcome: Outcome,
  startedAt: number,
): void {
  const fallsBack = outcome !== "ok" && task.optional;
  agentLog({
    layer: "workflow",
    method: fallsBack ? "fallback" : "tools/call",
    tool: task.call?.params.name ?? (fallsBack ? task.purpose : ""),
    outcome: fallsBack ? "ok" : outcome,
    httpStatus: 0,
    errorCode: 0,
    startedAt,
    bytes: 0,
  });
}
