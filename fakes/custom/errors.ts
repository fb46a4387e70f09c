// A client would take a bug in a fault for a network error, and a test could pass on what follows from that.
import type { Fault } from "../faults/fault.js";
import { definitionOf, type TimedFault } from "../timeline.js";

/** Keeps what users' faults throw, and lets the exchange pass. */
export class FaultErrors {
  #first: Error | undefined;

  constructor(private readonly onError?: (error: Error) => void) {}

  watch(fault: TimedFault): TimedFault {
    if (!fault.custom && !fault.module) return fault;
    const definition = definitionOf(fault);
    const fail = (error: Error): void => {
      this.#first ??= error;
      this.onError?.(error);
    };
    const arm: Fault["arm"] = (options, context) => definition.arm(options, { ...context, fail });
    return { ...fault, custom: { ...definition, arm } };
  }

  throwFirst(): void {
    const error = this.#first;
    this.#first = undefined;
    if (error) throw error;
  }
}

export async function withFaultErrors<Setup extends { faults: TimedFault[] }, T>(
  setup: Setup,
  play: (setup: Setup) => Promise<T>,
): Promise<T> {
  const errors = new FaultErrors();
  const played = await play({ ...setup, faults: setup.faults.map((fault) => errors.watch(fault)) });
  errors.throwFirst();
  return played;
}
