import { setImmediate as letPromisesSettle } from "node:timers/promises";
import FakeTimers from "@sinonjs/fake-timers";
import type { Cancel, Clock } from "../protocol/wire.js";

/**
 * Virtual time for one thread. It replaces the global timers, so that unmodified SDK clients live in it too.
 * Most of a run is callbacks, which need no turn of the event loop between timers; promises do.
 */
export class VirtualTime {
  readonly #fake: FakeTimers.Clock;
  #isSettled = false;

  /** For code that runs on callbacks alone. */
  readonly clock: Clock = {
    now: () => this.#fake.now,
    after: (ms, action) =>
      this.#schedule(ms, () => {
        this.#isSettled = true;
        action();
      }),
  };

  /** For code that awaits. */
  readonly awaitedClock: Clock = { now: this.clock.now, after: (ms, action) => this.#schedule(ms, action) };

  constructor(now: number) {
    this.#fake = FakeTimers.install({
      now,
      toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "Date"],
    });
  }

  /** Says that a callback has handed something to code that awaits. */
  wake(): void {
    this.#isSettled = false;
  }

  async runUntil(time: number): Promise<void> {
    let isOver = false;
    this.#schedule(time - this.#fake.now, () => {
      isOver = true;
    });
    while (!isOver) {
      if (!this.#isSettled) await letPromisesSettle();
      this.#isSettled = false;
      this.#fake.next();
    }
  }

  restore(): void {
    this.#fake.uninstall();
  }

  #schedule(ms: number, action: () => void): Cancel {
    const timer = this.#fake.setTimeout(action, ms);
    return () => this.#fake.clearTimeout(timer);
  }
}
