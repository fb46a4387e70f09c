import fc from "fast-check";
import { expect, test } from "vitest";
import { packFloats, unpackFloats } from "../../src/base/packed-floats.js";

const number = fc.oneof(fc.double(), fc.nat(3), fc.constantFrom(-0, Number.NaN, Infinity, 0.1, 2 ** 24 + 1));
const even = fc.tuple(fc.nat(6), number, number).map(([length, first, step]) => {
  return Array.from({ length }, (_, i) => first + i * step);
});
const array = fc.oneof(fc.array(number, { maxLength: 5 }), even).map((numbers) => Float64Array.from(numbers));

test("any arrays come back exactly, and one that was there twice is one object again", () => {
  const property = fc.property(fc.array(array, { minLength: 1, maxLength: 4 }), (distinct) => {
    const arrays = [...distinct, distinct[0]];
    const back = unpackFloats(packFloats(arrays));
    expect(back.map((one) => [...one])).toEqual(arrays.map((one) => [...one]));
    expect(back.at(-1)).toBe(back[0]);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("counts that never move take next to no room", () => {
  expect(packFloats([new Float64Array(1000).fill(7)]).byteLength).toBe(16);
});
