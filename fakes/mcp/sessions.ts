import type { Protocol } from "../../src/protocol/versions.js";

/** Clients that never close theirs must not make a long-running fake grow. */
const MOST_SESSIONS = 10_000;

/** One replica's sessions. An id starts with the replica's name, which is what the gateway routes on. */
export class Sessions {
  readonly #open = new Map<string, Protocol>();
  #opened = 0;

  constructor(readonly replica: string) {}

  open(protocol: Protocol): string {
    if (this.#open.size >= MOST_SESSIONS) this.close(this.#open.keys().next().value!);
    const id = `${this.replica}.${++this.#opened}`;
    this.#open.set(id, protocol);
    return id;
  }

  protocolOf(id: string): Protocol | undefined {
    return this.#open.get(id);
  }

  close(id: string): void {
    this.#open.delete(id);
  }

  forgetAll(): void {
    this.#open.clear();
  }
}
