import { validateHeaderValue } from "node:http";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeHeaderValue, encodeHeaderValue, headerParams, paramHeaders } from "../../../src/mcp/protocol/headers.js";

const marked = (name, type = "string") => ({ type, "x-mcp-header": name });

test("any text survives a header", () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string(),
    fc.string().map((inner) => `=?base64?${inner}?=`),
  );
  const property = fc.property(text, (sent) => {
    validateHeaderValue("mcp-name", encodeHeaderValue(sent));
    expect(decodeHeaderValue(encodeHeaderValue(sent).trim())).toBe(sent);
  });
  fc.assert(property, { seed: 1 });
});

test("marked arguments become headers, unless they are null or absent", () => {
  const properties = {
    to: { type: "object", properties: { region: marked("Region") } },
    count: marked("Count", "integer"),
    dry: marked("Dry", "boolean"),
    none: marked("None", ["string", "null"]),
    constructor: marked("Absent"),
  };
  expect(paramHeaders({ properties }, { to: { region: "eu" }, count: 0, dry: false, none: null })).toEqual({
    "mcp-param-region": "eu",
    "mcp-param-count": "0",
    "mcp-param-dry": "false",
  });
});

test.each([
  { a: marked("") },
  { a: marked("two words") },
  { a: marked("A", "number") },
  { a: marked("Same"), b: marked("same") },
  { a: { type: "array", items: marked("A") } },
  { a: { anyOf: [{ properties: { b: marked("A") } }] } },
])("%j is an invalid annotation", (properties) => {
  expect(headerParams({ properties })).toBeUndefined();
});

test("the annotation's name means nothing as a property's name or in a default", () => {
  expect(headerParams({ properties: { "x-mcp-header": { default: { "x-mcp-header": 1 } } } })).toEqual([]);
});
