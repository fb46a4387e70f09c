import fc from "fast-check";
import { expect, test } from "vitest";
import { readMessages, splitLines, sseEvent, stdioLine } from "../../../src/mcp/protocol/framing.js";

const messages = fc.array(fc.record({ id: fc.nat(), result: fc.record({ text: fc.string({ unit: "binary" }) }) }), {
  minLength: 1,
});
const size = fc.integer({ min: 1, max: 40 });

function chunksOf(text, length) {
  const bytes = Buffer.from(text);
  return Array.from({ length: Math.ceil(bytes.length / length) }, (_, i) =>
    bytes.subarray(i * length, (i + 1) * length),
  );
}

function read(type, chunks) {
  const seen = [];
  const body = (sink) => {
    for (const chunk of chunks) sink.data(chunk);
    sink.end();
    return () => {};
  };
  readMessages(
    { status: 200, headers: { "content-type": type }, body },
    { message: (message) => seen.push(message), end: () => seen.push("end"), fail: (outcome) => seen.push(outcome) },
  );
  return seen;
}

test("where the bytes are cut never changes the messages", () => {
  const property = fc.property(messages, size, (sent, length) => {
    expect(read("text/event-stream", chunksOf(sent.map(sseEvent).join(""), length))).toEqual([...sent, "end"]);
    expect(read("application/json", chunksOf(JSON.stringify(sent), length))).toEqual([...sent, "end"]);
    const lines = [];
    const split = splitLines({ line: (line) => lines.push(JSON.parse(line)), fail: (why) => lines.push(why) });
    for (const chunk of chunksOf(sent.map(stdioLine).join(""), length)) split(chunk);
    expect(lines).toEqual(sent);
  });
  fc.assert(property, { seed: 1 });
});

test("a body that ends within a character is bad framing", () => {
  expect(read("application/json", [Buffer.from("{}"), Buffer.of(0xe4)])).toEqual(["bad_framing"]);
});

test("nothing is delivered after a failure", () => {
  expect(read("text/event-stream", ["data: 1\n\ndata: {}\n\n", "data: {}\n\n"])).toEqual(["bad_framing"]);
});

test("an event with no blank line after it was never sent", () => {
  expect(read("text/event-stream", ["data: {}\n"])).toEqual(["end"]);
});
