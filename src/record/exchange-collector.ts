import type { ExchangeKind, Exchanges } from "../model/recording.js";

type Column = Uint16Array | Uint32Array | Int32Array;

const MOST_FOLLOWERS = 16;

/** Collects exchanges as columns. Each distinct kind is stored once. */
export class ExchangeCollector {
  readonly #kinds: ExchangeKind[] = [];
  readonly #idsByTool = new Map<string, number[]>();
  /** For each kind, those that have come straight after it. */
  readonly #followers: number[][] = [];
  #last: number[] = [];
  #length = 0;
  #kind: Uint16Array;
  #start: Int32Array;
  #end: Int32Array;
  #responseBytes: Uint32Array;
  #weight: Uint32Array;

  /** Room that is never written to takes no memory, while growing holds two copies at once. */
  constructor(likelyRows: number) {
    this.#kind = new Uint16Array(likelyRows);
    this.#start = new Int32Array(likelyRows);
    this.#end = new Int32Array(likelyRows);
    this.#responseBytes = new Uint32Array(likelyRows);
    this.#weight = new Uint32Array(likelyRows);
  }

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

  /** An exchange ends at one layer after another, so few kinds ever follow one. To compare those is cheaper than to build a key. */
  #idOf(kind: ExchangeKind): number {
    let id = this.#among(this.#last, kind);
    if (id < 0) {
      id = this.#lookUp(kind);
      if (this.#last.length < MOST_FOLLOWERS) this.#last.push(id);
    }
    this.#last = this.#followers[id]!;
    return id;
  }

  #lookUp(kind: ExchangeKind): number {
    const ids = this.#idsByTool.get(kind.tool) ?? [];
    const known = this.#among(ids, kind);
    if (known >= 0) return known;
    if (this.#kinds.length > 0xffff) throw new RangeError("a recording holds too many kinds of exchange");
    this.#idsByTool.set(kind.tool, [...ids, this.#kinds.length]);
    this.#followers.push([]);
    return this.#kinds.push(kind) - 1;
  }

  #among(ids: number[], kind: ExchangeKind): number {
    for (let i = 0; i < ids.length; i++) if (isAlike(this.#kinds[ids[i]!]!, kind)) return ids[i]!;
    return -1;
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

function isAlike(a: ExchangeKind, b: ExchangeKind): boolean {
  return (
    a.layer === b.layer &&
    a.tool === b.tool &&
    a.httpStatus === b.httpStatus &&
    a.errorCode === b.errorCode &&
    a.replica === b.replica &&
    a.outcome === b.outcome &&
    a.method === b.method &&
    a.actor === b.actor &&
    a.verb === b.verb &&
    a.protocol === b.protocol &&
    a.transport === b.transport &&
    a.dependency === b.dependency &&
    a.client === b.client &&
    a.workflow === b.workflow &&
    a.ending === b.ending &&
    a.isCancelled === b.isCancelled &&
    a.isReturned === b.isReturned &&
    a.isOwnAnswer === b.isOwnAnswer
  );
}
