import type { Protocol } from "../../src/mcp/protocol/versions.js";
import { BoundedMap } from "../bounded-map.js";

/** One replica's sessions. An id starts with the replica's name, which is what the gateway routes on. */
export class Sessions {
  readonly #open = new BoundedMap<string, Protocol>();
  #opened = 0;

  constructor(readonly replica: string) {}

  open(protocol: Protocol): string {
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
