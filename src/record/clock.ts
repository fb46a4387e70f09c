import { createHash } from "node:crypto";
import timers from "node:timers";
import FakeTimers from "@sinonjs/fake-timers";
import type { Cancel, Clock } from "../mcp/protocol/wire.js";
import type { Time } from "./time.js";
import { Timer, Timers } from "./timers.js";

/** Taken now, since a test's fake timers replace it in the module too. */
const { setImmediate } = timers;
/** Node lets promises settle between two immediates, so this many share one turn of the event loop, which costs far more. */
const IMMEDIATES_A_TURN = 32;

/** Makes the global timers those of a new clock, until its `uninstall`. */
export type InstallTimers = (now: number) => FakeTimers.Clock;

/** The SDKs hash a secret for each sign-in. WebCrypto would do it in another thread, while our time ran on. */
export const digestAtOnce: typeof crypto.subtle.digest = async (algorithm, data) => {
  const hash = createHash(typeof algorithm === "string" ? algorithm : algorithm.name);
  const bytes = ArrayBuffer.isView(data) ? (data as Uint8Array) : new Uint8Array(data);
  return new Uint8Array(hash.update(bytes).digest()).buffer;
};

/** For a worker, which does nothing else. */
const inWholeThread: InstallTimers = (now) => {
  crypto.subtle.digest = digestAtOnce;
  return FakeTimers.install({ now, toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "Date"] });
};

/**
 * Virtual time for one thread. It replaces the global timers, so that unmodified SDK clients live in it too.
 * Our own timers, millions a run, wait in a plain queue, which is cheaper. Most of them lead only to
 * callbacks, after which the next can run at once; promises need a pause in which to settle.
 */
export class VirtualTime implements Time {
  readonly #globals: FakeTimers.Clock;
  readonly #timers = new Timers();
  #now: number;
  #isSettled = false;

  readonly clock: Clock = { now: () => this.#now, after: (ms, action) => this.#schedule(ms, action, false) };

  readonly awaitedClock: Clock = { now: this.clock.now, after: (ms, action) => this.#schedule(ms, action, true) };

  constructor(now: number, install: InstallTimers = inWholeThread) {
    this.#globals = install(now);
    this.#now = now;
  }

  wake(): void {
    this.#isSettled = false;
  }

  runUntil(time: number): Promise<void> {
    return new Promise((resolve, reject) => {
      let isOver = false;
      const step = (): void => {
        if (isOver) return;
        try {
          isOver = !this.#runCallbacks(time);
          if (isOver) resolve();
          else setImmediate(step);
        } catch (error) {
          isOver = true;
          reject(error);
        }
      };
      for (let i = 0; i < IMMEDIATES_A_TURN; i++) setImmediate(step);
    });
  }

  restore(): void {
    this.#globals.uninstall();
  }

  /** Runs timers up to a moment at which one may have settled a promise. Returns false once none is left before `end`. */
  #runCallbacks(end: number): boolean {
    const globalAt = this.#globals.timerHeap?.peek()?.callAt ?? Infinity;
    for (this.#isSettled = true; ; ) {
      const timer = this.#timers.next;
      const { at, action, isAwaited } = timer;
      if (!this.#isSettled && at > this.#now) break;
      if (Math.min(at, globalAt) > end) return false;
      if (globalAt < at) {
        this.#now = globalAt;
        this.#globals.next();
        break;
      }
      timer.leave();
      this.#now = at;
      this.#globals.now = at;
      this.#isSettled &&= !isAwaited;
      action();
    }
    return true;
  }

  #schedule(ms: number, action: () => void, isAwaited: boolean): Cancel {
    const timer = new Timer(this.#now + Math.max(0, Math.floor(ms)), action, isAwaited);
    this.#timers.add(timer);
    return () => timer.leave();
  }
}
