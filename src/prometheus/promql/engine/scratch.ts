import { memo } from "../../../base/memo.js";
import type { Column } from "../column.js";

// Allocating a typed array costs more than the arithmetic that fills it. So an evaluation's intermediate results are
// carved from one buffer, which the next evaluation reuses. The system commits only the part that is touched.
const SIZE = 8 * 2 ** 20;
/** The engine keeps smaller arrays on its own heap, where they are cheap. */
const SMALLEST = 65;

let buffer: ArrayBuffer | undefined;
let used = SIZE;

interface ArrayType<T> {
  BYTES_PER_ELEMENT: number;
  new (length: number): T;
  new (buffer: ArrayBuffer, offset: number, length: number): T;
}

/** A zeroed array. If it is made inside `withScratch`, it lasts only until that returns. */
export function zeros<T extends Float64Array | Int32Array | Uint8Array>(Type: ArrayType<T>, length: number): T {
  const bytes = Math.ceil((length * Type.BYTES_PER_ELEMENT) / 8) * 8;
  if (bytes < SMALLEST || used + bytes > SIZE) return new Type(length);
  buffer ??= new ArrayBuffer(SIZE);
  used += bytes;
  return new Type(buffer, used - bytes, length).fill(0) as T;
}

/** The columns that `compute` returns, copied out of the scratch buffer. */
export function withScratch(compute: () => Column[]): Column[] {
  used = 0;
  try {
    const keep = memo((array: Float64Array | Uint8Array) => (array.buffer === buffer ? array.slice() : array)) as <T>(
      array: T,
    ) => T;
    return compute().map(({ labels, values, present }) => ({ labels, values: keep(values), present: keep(present) }));
  } finally {
    used = SIZE;
  }
}
