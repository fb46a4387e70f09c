// A client would take a bug in a fault for a network error, and a test could pass on what follows from that.
import type { Fault } from "../../fakes/faults/fault.js";
import type { TimedFault } from "../../fakes/timeline.js";
import type { Setup } from "../setup/scenario/setup.js";

/** Keeps what faults written in code throw, and lets the exchange pass. */
export class FaultErrors {
  #first: Error | undefined;

  watch(fault: TimedFault): TimedFault {
    const { name, custom } = fault;
    if (!custom) return fault;
    const guarded =
      <Input, Output>(action: (input: Input) => Output, fallback: (input: Input) => Output) =>
      (input: Input): Output => {
        try {
          return action(input);
        } catch (cause) {
          this.#first ??= new Error(`the fault "${name}" threw: ${(cause as Error)?.message ?? cause}`, { cause });
          return fallback(input);
        }
      };
    const same = <T>(value: T): T => value;
    const arm: Fault["arm"] = (options, context) => {
      const intercept = guarded(custom.arm(options, context), () => undefined);
      return (exchange) => {
        const decision = intercept(exchange);
        if (!decision) return undefined;
        const { result, reply } = decision;
        return { ...decision, result: result && guarded(result, same), reply: reply && guarded(reply, same) };
      };
    };
    return { ...fault, custom: { ...custom, arm } };
  }

  throwFirst(): void {
    const error = this.#first;
    this.#first = undefined;
    if (error) throw error;
  }
}

export async function withFaultErrors<T>(setup: Setup, play: (setup: Setup) => Promise<T>): Promise<T> {
  const errors = new FaultErrors();
  const played = await play({ ...setup, faults: setup.faults.map((fault) => errors.watch(fault)) });
  errors.throwFirst();
  return played;
}
