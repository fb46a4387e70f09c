import type { ExchangeKind, Exchanges } from "../monitor/observation.js";

type Column = Uint16Array | Uint32Array | Float64Array;

const FIRST_ROWS = 1 << 15;

/** A step in the lookup from a kind's fields to its number. Most steps see one value again and again. */
class Branch {
  id = -1;
  #lastKey: unknown;
  #last: Branch | undefined;
  readonly #children = new Map<unknown, Branch>();

  to(key: unknown): Branch {
    if (this.#last && key === this.#lastKey) return this.#last;
    let child = this.#children.get(key);
    if (!child) {
      child = new Branch();
      this.#children.set(key, child);
    }
    this.#lastKey = key;
    this.#last = child;
    return child;
  }
}

/** Collects exchanges as columns. Each distinct kind is stored once. */
export class Columns {
  readonly #kinds: ExchangeKind[] = [];
  readonly #root = new Branch();
  #length = 0;
  #kind = new Uint16Array(FIRST_ROWS);
  #start = new Float64Array(FIRST_ROWS);
  #end = new Float64Array(FIRST_ROWS);
  #responseBytes = new Uint32Array(FIRST_ROWS);
  #weight = new Uint32Array(FIRST_ROWS);

  add(kind: ExchangeKind, start: number, end: number, responseBytes: number, weight: number): void {
    if (this.#length === this.#kind.length) this.#grow();
    const row = this.#length++;
    this.#kind[row] = this.#idOf(kind);
    this.#start[row] = start;
    this.#end[row] = end;
    this.#responseBytes[row] = responseBytes;
    this.#weight[row] = weight;
  }

  finish(): Exchanges {
    const filled = <T extends Column>(column: T): T => column.subarray(0, this.#length) as T;
    return {
      kinds: this.#kinds,
      kind: filled(this.#kind),
      start: filled(this.#start),
      end: filled(this.#end),
      responseBytes: filled(this.#responseBytes),
      weight: filled(this.#weight),
    };
  }

  #idOf(kind: ExchangeKind): number {
    const branch = this.#root
      .to(kind.layer)
      .to(kind.actor)
      .to(kind.replica)
      .to(kind.client)
      .to(kind.workflow)
      .to(kind.transport)
      .to(kind.protocol)
      .to(kind.verb)
      .to(kind.method)
      .to(kind.tool)
      .to(kind.dependency)
      .to(kind.outcome)
      .to(kind.httpStatus)
      .to(kind.errorCode);
    if (branch.id < 0) {
      if (this.#kinds.length > 0xffff) throw new RangeError("a recording holds too many kinds of exchange");
      branch.id = this.#kinds.push(kind) - 1;
    }
    return branch.id;
  }

  #grow(): void {
    const grown = <T extends Column>(column: T): T => {
      const larger = new (column.constructor as new (length: number) => T)(Math.ceil(column.length * 1.5));
      larger.set(column);
      return larger;
    };
    this.#kind = grown(this.#kind);
    this.#start = grown(this.#start);
    this.#end = grown(this.#end);
    this.#responseBytes = grown(this.#responseBytes);
    this.#weight = grown(this.#weight);
  }
}
