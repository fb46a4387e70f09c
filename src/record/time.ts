import type { Clock } from "../mcp/protocol/wire.js";

/** The time that a world lives in. Only virtual time has to tell its two clocks apart. */
export interface Time {
  /** For code that runs on callbacks alone. */
  clock: Clock;
  /** For code that awaits. */
  awaitedClock: Clock;
  /** Says that a callback has handed something to code that awaits. */
  wake(): void;
}
