// The proxy in front of a dependency: what passes through it, and the two faults that a calibration puts there.

import type { Fault } from "../../../fakes/faults/fault.js";
import type { DrillProxy } from "../drill/proxy.js";
import type { Chaos } from "../proxy/chaos.js";

export class Dependency {
  /** How many requests have come in all, and how many while no request of ours could have caused them. */
  requests = 0;
  ofOthers = 0;
  /** Whether one of our requests is at the server. */
  isOurs = false;
  /** The status of each answer, in order. */
  readonly statuses: number[] = [];
  /** When each request that the server gave up on came and went. */
  readonly abandoned: { came: number; went: number }[] = [];

  constructor(
    { server }: DrillProxy,
    private readonly chaos: Chaos,
    includeWrites: boolean,
  ) {
    chaos.radius = { readOnly: new Set(), includeWrites };
    server!.on("request", (_, outgoing) => {
      this.requests++;
      if (!this.isOurs) this.ofOthers++;
      outgoing.on("finish", () => this.statuses.push(outgoing.statusCode));
      const came = performance.now();
      outgoing.on("close", () => outgoing.writableFinished || this.abandoned.push({ came, went: performance.now() }));
    });
  }

  /** The fault lifts when the work ends, at the limit, or on the signal, whichever comes first. */
  async under<T>(fault: Fault, limit: number, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const { lift } = this.chaos.inject(fault, {}, {}, Math.random);
    const timer = setTimeout(lift, limit);
    signal.addEventListener("abort", lift);
    try {
      return await work();
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", lift);
      lift();
    }
  }
}
