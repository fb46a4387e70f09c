// Many arrays of numbers as one, which is far quicker to store and to read back.

/** Followed by its length, and its numbers. */
const WHOLE = 0;
/** Followed by its length, its first number and its step. Times are so, and most series of a run never move. */
const EVEN = 1;
/** Followed by the place of an earlier one that is the same object. */
const AGAIN = 2;

export type PackedFloats = Float32Array | Float64Array;

export function packFloats(arrays: readonly Float64Array[]): PackedFloats {
  const packed = new Float64Array(arrays.reduce((sum, { length }) => sum + length + 4, 0));
  const places = new Map<Float64Array, number>();
  let end = 0;
  const put = (numbers: ArrayLike<number>): void => {
    packed.set(numbers, end);
    end += numbers.length;
  };
  for (const [place, array] of arrays.entries()) {
    if (places.has(array)) put([AGAIN, places.get(array)!]);
    else if (isEven(array)) put([EVEN, array.length, array[0]!, array[1]! - array[0]!]);
    else {
      put([WHOLE, array.length]);
      put(array);
    }
    places.set(array, place);
  }
  const all = packed.subarray(0, end);
  // Counts mostly fit in half the room.
  for (let i = 0; i < end; i++) if (!Object.is(Math.fround(all[i]!), all[i])) return all;
  return new Float32Array(all);
}

export function unpackFloats(floats: PackedFloats): Float64Array[] {
  const packed = new Float64Array(floats);
  const arrays: Float64Array[] = [];
  for (let at = 0; at < packed.length; ) {
    const form = packed[at++];
    const size = packed[at++]!;
    if (form === AGAIN) arrays.push(arrays[size]!);
    else if (form === EVEN) arrays.push(evenly(size, packed[at++]!, packed[at++]!));
    else {
      arrays.push(packed.subarray(at, at + size));
      at += size;
    }
  }
  return arrays;
}

function isEven(array: Float64Array): boolean {
  const step = array[1]! - array[0]!;
  for (let i = 0; i < array.length; i++) if (!Object.is(array[i], array[0]! + i * step)) return false;
  return array.length > 2;
}

function evenly(length: number, first: number, step: number): Float64Array {
  const array = new Float64Array(length);
  for (let i = 0; i < length; i++) array[i] = first + i * step;
  return array;
}
