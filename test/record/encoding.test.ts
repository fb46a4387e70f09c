import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeRecording, encodeRecording } from "../../src/record/encoding.js";

test("a recording comes back from its bytes, whatever its columns hold", () => {
  const [signed, unsigned] = [fc.integer(), fc.integer({ min: 0, max: 2 ** 32 - 1 })].map((any) =>
    fc.oneof(any, fc.nat(1)),
  );
  const row = fc.tuple(fc.constantFrom(0, 7, 8, 1024), signed, signed, unsigned, unsigned);
  const property = fc.property(fc.array(row, { size: "medium" }), (rows) => {
    const column = (Type, at) => Type.from(rows, (one) => one[at]);
    const recording = {
      traced: { log: ["é"] },
      events: [{ at: -0, detail: undefined, age: Infinity }],
      exchanges: {
        kinds: Array(1025).fill({ tool: "é" }),
        kind: column(Uint16Array, 0),
        start: column(Int32Array, 1),
        end: column(Int32Array, 2),
        responseBytes: column(Uint32Array, 3),
        weight: column(Uint32Array, 4),
      },
    };
    expect(decodeRecording(encodeRecording(recording))).toStrictEqual(recording);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
