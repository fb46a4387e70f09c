import fc from "fast-check";
import { canonical } from "../digest.js";
import { isObject, type JsonObject, type Tool } from "../tool.js";

const TEXT_FIELDS = ["name", "title", "description"];
/** Every field of a tool in any revision, and one that is in none. */
export const KNOWN_FIELDS = [
  ...TEXT_FIELDS,
  "inputSchema",
  "outputSchema",
  "annotations",
  "execution",
  "icons",
  "_meta",
  "x-vendor",
];

export function holdsText(field: string): boolean {
  return TEXT_FIELDS.includes(field);
}

/** A value of the right shape for a tool's field, with `content` inside it. */
export function filled(field: string, content: unknown): unknown {
  if (holdsText(field)) return typeof content === "string" ? content : canonical(content);
  if (field === "icons") return [{ src: "data:,", x: content }];
  return field.endsWith("Schema") ? { type: "object", default: content } : { x: content };
}

/** The smallest valid tool, with more fields. */
export function toolWith(fields: JsonObject = {}): Tool {
  return { name: "a", inputSchema: { type: "object" }, ...fields };
}

export const texts = fc.oneof(fc.string({ maxLength: 6 }), fc.string({ unit: "binary", maxLength: 6 }));

/** Finite, and never -0, which RFC 8785 writes as 0. */
export const numbers = fc.oneof(fc.integer(), fc.double({ min: -1e15, max: 1e15, noNaN: true })).map((it) => it + 0);

const keys = fc.constantFrom("a", "b", "B", "2", "10", "type", "description", "_meta", "icons", "é", "😀");

/** Any JSON value. */
export const values: fc.Arbitrary<unknown> = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4, withCrossShrink: true },
    fc.oneof(fc.constantFrom(null, false, true), numbers, texts),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(keys, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  ),
})).value;

const names = fc.stringMatching(/^[\w.-]{1,8}$/);

export function fieldContents(field: string): fc.Arbitrary<unknown> {
  return field === "name" ? names : holdsText(field) ? texts : values;
}

/** Generates one tool. */
export const tools: fc.Arbitrary<Tool> = fc
  .record(
    Object.fromEntries(KNOWN_FIELDS.map((field) => [field, fieldContents(field).map((it) => filled(field, it))])),
    {
      requiredKeys: ["name"],
      noNullPrototype: true,
    },
  )
  .map(toolWith);

/** Lists of tools with unique names. */
export function catalogs(minLength = 1): fc.Arbitrary<Tool[]> {
  return fc.uniqueArray(tools, { selector: ({ name }) => name, minLength, maxLength: minLength + 2 });
}

/** How to write a value as JSON text. None of these changes what the text means. */
export interface JsonStyle {
  keys?: (keys: string[]) => string[];
  number?: (value: number) => string;
  string?: (value: string) => string;
  space?: string;
}

export function writeJson(value: unknown, spelling: JsonStyle): string {
  const { keys = (it) => it, number = String, string = JSON.stringify, space = "" } = spelling;
  const write = (inner: unknown): string => space + writeJson(inner, spelling) + space;
  if (Array.isArray(value)) return `[${value.map(write)}]`;
  if (isObject(value)) return `{${keys(Object.keys(value)).map((key) => `${write(key)}:${write(value[key])}`)}}`;
  return typeof value === "number" ? number(value) : typeof value === "string" ? string(value) : String(value);
}
