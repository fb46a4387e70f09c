import pLimit, { type LimitFunction } from "p-limit";

/** Lets only so many things happen at once, in the order in which they were asked for. */
export class Slots {
  readonly use: LimitFunction;

  constructor(free: number) {
    this.use = pLimit(free);
  }
}
