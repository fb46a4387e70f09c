import { expect, test } from "vitest";
import { exampleOf } from "../../../src/mcp/catalog/example.js";
import { violationOf } from "../../../src/mcp/catalog/validator.js";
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
  expect(exampleOf(schema)).toBeDefined();
  expect(accepts(schema, exampleOf(schema))).toBe(true);
  expect(violationOf(schema, exampleOf(schema))).toBeUndefined();
});

test("an example has only what is required", () => {
  expect(exampleOf(object({ a: { type: "integer" }, b: { type: "string" } }, { required: ["a"] }))).toEqual({ a: 1 });
  expect(exampleOf({})).toEqual({});
});

test("a schema that nothing fits has none", () => {
  expect(exampleOf(object({ next: { $ref: "#" } }, { required: ["next"] }))).toBeUndefined();
});

test("a pattern that only the old mode of JavaScript reads still counts", () => {
  const schema = { type: "string", pattern: "^id\\_[\\w-.]+\\:$" };
  expect(exampleOf(schema)).toMatch(/^id_[\w.-]+:$/);
  expect(violationOf(schema, "id_a:")).toBeUndefined();
  expect(violationOf(schema, "id")).toMatch(/pattern/);
});

test("the dialect decides what a keyword means", () => {
  const tuple = { prefixItems: [{ type: "string" }] };
  expect(violationOf(tuple, [1])).toBe("/0 must be string");
  expect(violationOf({ $schema: DRAFT_7, ...tuple }, [1])).toBeUndefined();
});

test("an unusable schema passes nothing", () => {
  for (const schema of [{ $ref: "https://schemas.invalid/a" }, { $schema: "urn:other" }, { type: "text" }, null]) {
    expect(violationOf(schema, {})).toMatch(/unusable/);
  }
  expect(violationOf({ $async: true, type: "string" }, 1)).toMatch(/must be string/);
});

test("two schemas may have one $id", () => {
  expect(violationOf({ $id: "https://schemas.invalid/a", type: "string" }, "a")).toBeUndefined();
  expect(violationOf({ $id: "https://schemas.invalid/a", type: "number" }, 1)).toBeUndefined();
  expect(violationOf({ $ref: "https://schemas.invalid/a" }, 1)).toMatch(/unusable/);
});
