// Which run of a workflow the code that is running belongs to, whichever client it uses.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Outcome } from "../../mcp/protocol/outcome.js";
import type { RunCost } from "../../model/agent/run-cost.js";

/** It costs nothing until the first run starts. A call outside any task is a task of its own. */
export const currentRun = new AsyncLocalStorage<{ cost: RunCost; isInTask: boolean }>();

/** How each request ended, by the result or the error that its caller got. */
export const outcomes = new WeakMap<object, Outcome>();

/** Undefined for an error that no request ended in. */
export function outcomeOfError(error: unknown): Outcome | undefined {
  return outcomes.get(Object(error)) ?? outcomes.get(Object(Object(error).cause));
}
