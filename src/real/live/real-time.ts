import { realClock } from "../../mcp/protocol/real/clock.js";
import type { Cancel, Clock } from "../../mcp/protocol/wire.js";
import type { Time } from "../../record/time.js";

/** The real clock, for one world. Stopping it ends the world, whose actors would otherwise go on for ever. */
export class RealTime implements Time {
  readonly #timers = new Set<Cancel>();
  #isStopped = false;

  readonly clock: Clock = { now: realClock.now, after: (ms, action) => this.#after(ms, action) };
  readonly awaitedClock = this.clock;

  wake(): void {}

  stop(): void {
    this.#isStopped = true;
    for (const cancel of this.#timers) cancel();
  }

  #after(ms: number, action: () => void): Cancel {
    const clear = realClock.after(Math.max(0, ms), () => {
      this.#timers.delete(cancel);
      action();
    });
    const cancel = (): void => {
      this.#timers.delete(cancel);
      clear();
    };
    this.#timers.add(cancel);
    if (this.#isStopped) cancel();
    return cancel;
  }
}
