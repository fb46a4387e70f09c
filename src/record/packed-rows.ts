// A recording's exchanges in about two bytes each. Most are as the row before, or as the last of their kind.

import type { ExchangeKind, Exchanges } from "../model/recording.js";

/** A row begins with its kind and these flags. For each flag that is set, a difference follows. */
const [END, START, BYTES, WEIGHT] = [1, 2, 4, 8];
const FLAG_BITS = 4;
const MOST_BYTES_A_ROW = 3 + 4 * 5;

export function packRows({ kinds, kind, start, end, responseBytes, weight }: Exchanges): Uint8Array {
  let bytes = Buffer.allocUnsafe(3 * kind.length + MOST_BYTES_A_ROW);
  let length = 0;
  const put = (number: number): void => {
    let rest = number;
    for (; rest & ~127; rest >>>= 7) bytes[length++] = rest | 128;
    bytes[length++] = rest;
  };
  const usual = new Usual(kinds.length);
  for (let row = 0; row < kind.length; row++) {
    if (length + MOST_BYTES_A_ROW > bytes.length) bytes = Buffer.concat([bytes], 2 * bytes.length);
    const id = kind[row]!;
    const byEnd = (end[row]! - (end[row - 1] ?? 0)) | 0;
    const byStart = (start[row]! - (start[row - 1] ?? 0)) | 0;
    const byBytes = (responseBytes[row]! - usual.bytes[id]!) | 0;
    const byWeight = (weight[row]! - usual.weight[id]!) | 0;
    usual.bytes[id] = responseBytes[row]!;
    usual.weight[id] = weight[row]!;
    put((id << FLAG_BITS) | (byEnd && END) | (byStart && START) | (byBytes && BYTES) | (byWeight && WEIGHT));
    if (byEnd) put(zigzag(byEnd));
    if (byStart) put(zigzag(byStart));
    if (byBytes) put(zigzag(byBytes));
    if (byWeight) put(zigzag(byWeight));
  }
  return bytes.subarray(0, length);
}

export function unpackRows(bytes: Uint8Array, kinds: ExchangeKind[], rows: number): Exchanges {
  const [kind, start, end] = [new Uint16Array(rows), new Int32Array(rows), new Int32Array(rows)];
  const [responseBytes, weight] = [new Uint32Array(rows), new Uint32Array(rows)];
  let at = 0;
  const take = (): number => {
    let byte = bytes[at++]!;
    let number = byte & 127;
    for (let shift = 7; byte > 127; shift += 7) {
      byte = bytes[at++]!;
      number |= (byte & 127) << shift;
    }
    return number;
  };
  const usual = new Usual(kinds.length);
  for (let row = 0, ended = 0, started = 0; row < rows; row++) {
    const head = take();
    const id = head >> FLAG_BITS;
    if (head & END) ended = (ended + unzigzag(take())) | 0;
    if (head & START) started = (started + unzigzag(take())) | 0;
    if (head & BYTES) usual.bytes[id]! += unzigzag(take());
    if (head & WEIGHT) usual.weight[id]! += unzigzag(take());
    kind[row] = id;
    start[row] = started;
    end[row] = ended;
    responseBytes[row] = usual.bytes[id]!;
    weight[row] = usual.weight[id]!;
  }
  return { kinds, kind, start, end, responseBytes, weight };
}

/** What the last row of each kind had. */
class Usual {
  readonly bytes: Uint32Array;
  readonly weight: Uint32Array;

  constructor(kinds: number) {
    this.bytes = new Uint32Array(kinds);
    this.weight = new Uint32Array(kinds);
  }
}

/** Small numbers of either sign become small ones without. */
const zigzag = (number: number): number => (number << 1) ^ (number >> 31);
const unzigzag = (number: number): number => (number >>> 1) ^ -(number & 1);
