import type { Tool } from "../catalog/tool.js";
import type { Outcome } from "../protocol/outcome.js";
import type { JsonObject } from "../protocol/wire.js";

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
export interface Entry {
  layer: "client" | "workflow";
  method: string;
  tool: string;
  outcome: Outcome;
  httpStatus: number;
  errorCode: number;
  startedAt: number;
  bytes: number;
}

export type Journal = (entry: Entry) => void;

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** Draws tasks by weight, evenly rather than by chance, so that each has its share in every window. */
export class TaskPicker {
  #tasks: Task[] = [];
  #total = 0;

  constructor(private position: number) {}

  set tasks(tasks: Task[]) {
    this.#tasks = tasks;
    this.#total = tasks.reduce((sum, { weight }) => sum + weight, 0);
  }

  next(): Task | undefined {
    this.position = (this.position + GOLDEN_RATIO) % 1;
    let rest = this.position * this.#total;
    for (const task of this.#tasks) {
      rest -= task.weight;
      if (rest < 0) return task;
    }
    return undefined;
  }
}

/** Writes down how a task ended. One that the workflow can do without falls back instead of failing. */
export function finishTask(
  journal: Journal,
  task: Pick<Task, "purpose" | "optional"> & { call?: { params: { name: string } } },
  outcome: Outcome,
  startedAt: number,
): void {
  const fallsBack = outcome !== "ok" && task.optional;
  journal({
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
