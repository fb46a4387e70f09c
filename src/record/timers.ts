/** One that waits is in a ring, in the order in which they are due. */
export class Timer {
  earlier: Timer = this;
  later: Timer = this;

  constructor(
    readonly at: number,
    readonly action: () => void,
    readonly isAwaited: boolean,
  ) {}

  /** It does no harm to one that has left already. */
  leave(): void {
    this.earlier.later = this.later;
    this.later.earlier = this.earlier;
    this.earlier = this.later = this;
  }
}

/**
 * Nearly every timer is a short latency, which is due before all others, or a timeout, which is due after them and is
 * soon cancelled. So a ring takes a step or two for each, where a heap would sift them all, and keep the cancelled.
 */
export class Timers {
  readonly #end = new Timer(Infinity, () => {}, false);

  /** Its `at` is Infinity if none waits. */
  get next(): Timer {
    return this.#end.later;
  }

  /** Of two that are due together, the one that was added first comes first. */
  add(timer: Timer): void {
    const end = this.#end;
    let front = end.later;
    let back = end.earlier;
    while (front !== end && front.at <= timer.at && back.at > timer.at) {
      front = front.later;
      back = back.earlier;
    }
    const later = back.at <= timer.at ? back.later : front;
    timer.later = later;
    timer.earlier = later.earlier;
    later.earlier.later = timer;
    later.earlier = timer;
  }
}
