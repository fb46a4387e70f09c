// Prometheus's encoding of float samples: times as deltas of deltas, and each value as its XOR with the one before.

import type { SampleBuffer } from "./sample-buffer.js";

/** The NaN that marks a series as stale, in two halves. */
const [STALE_HIGH, STALE_LOW] = [0x7ff00000, 2];
/** The width of a delta of deltas, by how many ones precede it. */
const DELTA_BITS = [0, 14, 17, 20];

const word = new DataView(new ArrayBuffer(8));

class Bits {
  position = 0;

  constructor(private readonly bytes: Uint8Array) {}

  one(): number {
    return (this.bytes[this.position >>> 3]! >>> (7 - (this.position++ & 7))) & 1;
  }

  /** From 1 to 32 bits, as an unsigned number. */
  take(count: number): number {
    const { bytes, position } = this;
    const at = position >>> 3;
    const skip = position & 7;
    const four = (bytes[at]! << 24) | (bytes[at + 1]! << 16) | (bytes[at + 2]! << 8) | bytes[at + 3]!;
    this.position += count;
    return ((four << skip) | (bytes[at + 4]! >>> (8 - skip))) >>> (32 - count);
  }

  varint(): number {
    let value = 0;
    for (let scale = 1, byte = 128; byte >= 128; scale *= 128) {
      byte = this.take(8);
      value += (byte & 127) * scale;
    }
    return value;
  }
}

/**
 * Adds the samples of the chunk that lies in `bytes` from `start` to `end`. Throws a RangeError if it is cut short.
 * Reading is quickest where some bytes follow the chunk.
 */
export function decodeXorChunk(bytes: Uint8Array, start: number, end: number, into: SampleBuffer): void {
  const bits = new Bits(bytes.subarray(start));
  const count = bits.take(16);
  let [time, delta, high, low, width, trailing] = [0, 0, 0, 0, 64, 0];
  for (let i = 0; i < count; i++) {
    if (i === 0) {
      const zigzag = bits.varint();
      time = zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
      high = bits.take(32) | 0;
      low = bits.take(32) | 0;
    } else {
      delta += i === 1 ? bits.varint() : deltaOfDeltas(bits);
      time += delta;
      if (bits.one()) {
        if (bits.one()) {
          const leading = bits.take(5);
          width = bits.take(6) || 64;
          trailing = 64 - leading - width;
        }
        const inLow = Math.min(width, Math.max(0, 32 - trailing));
        if (width > inLow) high ^= bits.take(width - inLow) << Math.max(0, trailing - 32);
        if (inLow > 0) low ^= bits.take(inLow) << trailing;
      }
    }
    if (high === STALE_HIGH && low === STALE_LOW) into.mark(time);
    else {
      word.setInt32(0, high);
      word.setInt32(4, low);
      into.add(time, word.getFloat64(0));
    }
  }
  if (bits.position > 8 * (end - start)) throw new RangeError("the chunk is cut short");
}

function deltaOfDeltas(bits: Bits): number {
  let ones = 0;
  while (ones < 4 && bits.one()) ones++;
  if (ones === 0) return 0;
  if (ones === 4) return (bits.take(32) | 0) * 2 ** 32 + bits.take(32);
  const width = DELTA_BITS[ones]!;
  const value = bits.take(width);
  return value > 1 << (width - 1) ? value - (1 << width) : value;
}
