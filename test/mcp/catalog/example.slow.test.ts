import { expect, test } from "vitest";
import { exampleValue } from "../../../src/mcp/catalog/example.js";
import { findViolation } from "../../../src/mcp/catalog/validator.js";
import { accepts, DRAFT_7, object } from "./support.js";

const formats =
  "date time date-time duration uuid ipv4 ipv6 byte email hostname uri url uri-reference uri-template regex json-pointer";

test.each([
  ...formats.split(" ").map((format) => ({ type: "string", format })),
  { type: "string", pattern: "^[A-Z]{3}-\\d+$", minLength: 9 },
  { type: "string", pattern: "^(?=.*[A-Z])(?=.*\\d)(?!.*aa).{8,}$" },
  { type: "string", pattern: "^\\p{Script=Greek}+$" },
  { type: "string", format: "email", pattern: "@corp\\.example$" },
  { type: "string", format: "uuid", pattern: "^0" },
  { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 0.001 },
  { type: "integer", minimum: 1000, multipleOf: 7, not: { multipleOf: 11 } },
  { type: "array", items: { enum: [1, 2, 3] }, minItems: 3, uniqueItems: true },
  { type: "array", contains: { const: 5 }, prefixItems: [{ type: "string" }] },
  { $schema: DRAFT_7, type: "array", items: [{ type: "null" }, { type: "boolean" }], minItems: 2 },
  { type: "object", minProperties: 2, propertyNames: { pattern: "^x-" }, additionalProperties: { type: "integer" } },
  object({ next: { anyOf: [{ $ref: "#" }, { type: "null" }] } }, { required: ["next"] }),
  { oneOf: [{ type: "number" }, { type: "integer" }] },
])("%j has an example that fits", (schema) => {
  expect(exampleValue(schema)).toBeDefined();
  expect(accepts(schema, exampleValue(schema))).toBe(true);
  expect(findViolation(schema, exampleValue(schema))).toBeUndefined();
});

test("an example has only what is required", () => {
  expect(exampleValue(object({ a: { type: "integer" }, b: { type: "string" } }, { required: ["a"] }))).toEqual({
    a: 1,
  });
  expect(exampleValue({})).toEqual({});
});

test("a schema that nothing fits has none", () => {
  expect(exampleValue(object({ next: { $ref: "#" } }, { required: ["next"] }))).toBeUndefined();
});

test("a pattern that only the old mode of JavaScript reads still counts", () => {
  const schema = { type: "string", pattern: "^id\\_[\\w-.]+\\:$" };
  expect(exampleValue(schema)).toMatch(/^id_[\w.-]+:$/);
  expect(findViolation(schema, "id_a:")).toBeUndefined();
  expect(findViolation(schema, "id")).toMatch(/pattern/);
});

test("the dialect decides what a keyword means", () => {
  const tuple = { prefixItems: [{ type: "string" }] };
  expect(findViolation(tuple, [1])).toBe("/0 must be string");
  expect(findViolation({ $schema: DRAFT_7, ...tuple }, [1])).toBeUndefined();
});

test("an unusable schema passes nothing", () => {
  for (const schema of [{ $ref: "https://schemas.invalid/a" }, { $schema: "urn:other" }, { type: "text" }, null]) {
    expect(findViolation(schema, {})).toMatch(/unusable/);
  }
  expect(findViolation({ $async: true, type: "string" }, 1)).toMatch(/must be string/);
});

test("two schemas may have one $id", () => {
  expect(findViolation({ $id: "https://schemas.invalid/a", type: "string" }, "a")).toBeUndefined();
  expect(findViolation({ $id: "https://schemas.invalid/a", type: "number" }, 1)).toBeUndefined();
  expect(findViolation({ $ref: "https://schemas.invalid/a" }, 1)).toMatch(/unusable/);
});
