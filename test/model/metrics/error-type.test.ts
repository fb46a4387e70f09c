import { expect, test } from "vitest";
import { errorType } from "../../../src/model/metrics/fields.js";
import { recordedSpans } from "../../../src/model/trace/recorded.js";

function spansOf(ending) {
  const kept = [];
  const spans = recordedSpans(
    { now: () => 1 },
    () => 0.5,
    (span) => kept.push(span),
  );
  for (const side of ["server", "client"])
    spans[side]({ method: "tools/call", id: 1 }, { transport: "http" }).end(ending);
  return kept.map(({ attributes, error }) => [attributes["error.type"], error !== undefined]);
}

test.each([-32700, -32600, -32601, -32602, -32002])(
  "%d is an error of the client, and not of the server",
  (errorCode) => {
    const ending = { outcome: "protocol_error", errorCode, httpStatus: 400 };
    expect(["handler", "client"].map((layer) => errorType({ ...ending, layer }))).toEqual(["", errorCode]);
    expect(spansOf(ending)).toEqual([
      [undefined, false],
      [String(errorCode), true],
    ]);
  },
);

test.each([
  [{ outcome: "protocol_error", errorCode: -32603 }, "-32603"],
  [{ outcome: "tool_error" }, "tool_error"],
  [{ outcome: "tool_error", errorCode: -32602 }, "tool_error"],
])("%o is an error of both", (ending, type) => {
  expect(String(errorType({ ...ending, layer: "handler" }))).toBe(type);
  expect(spansOf(ending)).toEqual([
    [type, true],
    [type, true],
  ]);
});

test("an HTTP server's only errors are its 5xx", () => {
  const at = (httpStatus) => errorType({ layer: "http", outcome: "protocol_error", errorCode: -32603, httpStatus });
  expect([200, 401, 503].map(at)).toEqual(["", "", 503]);
});
