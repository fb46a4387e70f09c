// A whole workflow: how each run of it ends, what it costs, and how long it waits for people.
import { context } from "@opentelemetry/api";
import type { Outcome } from "../../mcp/protocol/outcome.js";
import { RunCost } from "../../model/agent/run-cost.js";
import { Spans } from "../../model/trace/spans.js";
import { currentRun, outcomeOfError } from "./current-run.js";
import { demandName, type OptionalMeter, type ProcessOptions, type RegistryOf, sharedSink } from "./feed.js";
import { safely, watching } from "./safely.js";
import { isTimeout } from "./timeouts.js";

export interface WorkflowOptions<M extends OptionalMeter = undefined> extends ProcessOptions<M> {
  /** The `workflow` label. */
  workflow: string;
}

export interface RunOptions<T> {
  /**
   * Whether the run got its job done. If not, it takes the outcome of its first failed task, or else `wrong_answer`.
   * Without this option, a run fails if any task does. A call outside any task counts as a task.
   */
  isRight?: ((result: T) => boolean) | undefined;
  /** The model turns that it needs when nothing goes wrong. Default: one for each task that ended well, and one more. */
  plannedTurns?: number | undefined;
}

/** For the costs that only the application knows. */
export interface Run {
  /** Call it each time that the model is asked. Turns beyond `plannedTurns` count as extra. */
  modelTurn(): void;
  /** Adds tokens, credits or cents: any one unit for each workflow. */
  bill(units: number): void;
}

/** Its functions can be passed around on their own. */
export interface Workflow<M extends OptionalMeter = undefined> {
  registry: RegistryOf<M>;
  /**
   * Counts one run, with the calls that any instrumented client makes in it, except those of a nested run. Its costs are
   * counted however it ends. It returns or throws what `work` does.
   */
  run<T>(work: (run: Run) => T | PromiseLike<T>, options?: RunOptions<T>): Promise<T>;
  /**
   * Times the wait for a person. The decision is `approved` if `ask` returns true, `unanswered` if it throws, and
   * otherwise `denied`. A denial doesn't fail the run. It returns or throws what `ask` does.
   */
  approval(ask: () => boolean | PromiseLike<boolean>): Promise<boolean>;
}

export function instrumentWorkflow<M extends OptionalMeter = undefined>(options: WorkflowOptions<M>): Workflow<M> {
  const { workflow } = options;
  demandName("workflow", workflow);
  const { registry, feed, announce } = sharedSink("agent", "", options);
  announce(workflow);
  const spans = new Spans();
  const signed = { agent: "", workflow };

  return {
    registry: registry as RegistryOf<M>,

    run(work, { isRight, plannedTurns } = {}) {
      const cost = new RunCost();
      const span = safely(() => spans.workflow(workflow));
      const run: Run = {
        modelTurn: () => void cost.modelTurns++,
        bill: (units) => void safely(() => (cost.billedUnits += amount(units))),
      };
      const working = currentRun.run({ cost, isInTask: false }, () =>
        context.with(span?.context ?? context.active(), async () => work(run)),
      );
      const ofThrown = (error: unknown): Outcome =>
        outcomeOfError(error) ?? cost.failure ?? (isTimeout(error) ? "timeout" : "tool_error");
      const ofReturned = (value: never): Outcome => {
        if (!isRight) return cost.failure ?? "ok";
        return safely(() => isRight(value)) === true ? "ok" : (cost.failure ?? "wrong_answer");
      };
      return watching(working, (settled) => {
        const outcome = "error" in settled ? ofThrown(settled.error) : ofReturned(settled.value as never);
        const ended = cost.ended(outcome, plannedTurns === undefined ? undefined : safely(() => amount(plannedTurns)));
        span?.end(ended, {
          "firedrill.attempts": ended.attempts,
          "firedrill.response_bytes": ended.responseBytes,
          "firedrill.billed_units": ended.billedUnits,
          "firedrill.extra_turns": ended.extraTurns,
        });
        feed.event({ ...ended, ...signed });
      });
    },

    approval(ask) {
      const span = safely(() => spans.approval(workflow));
      const startedAt = performance.now();
      const asking = context.with(span?.context ?? context.active(), async () => ask());
      return watching(asking, (settled) => {
        const decision = "error" in settled ? "unanswered" : settled.value === true ? "approved" : "denied";
        // A refusal is an answer, and no failure.
        span?.end({ outcome: decision === "unanswered" ? "timeout" : "ok" }, { "firedrill.decision": decision });
        feed.event({ type: "approval", decision, milliseconds: performance.now() - startedAt, ...signed });
      });
    },
  };
}

/** One NaN would spoil a counter until the process ends. */
function amount(value: number): number {
  if (!Number.isFinite(value) || value < 0) throw new RangeError("not an amount");
  return value;
}
