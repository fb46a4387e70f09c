// Pairs of tools that differ where real ones do. A digest that knows about schemas goes wrong only in these places.
import type { JsonObject, Tool } from "../tool.js";
import { toolWith } from "./generators.js";

type Catalogs = Tool[][];

function withSchema(keywords: JsonObject, field = "inputSchema"): Tool[] {
  return [toolWith({ [field]: { type: "object", ...keywords } })];
}

export function withArguments(properties: JsonObject): Tool[] {
  return withSchema({ properties });
}

/** Each entry on its own against none, so that all the pairs share one start of the program. */
function additions(to: (part: JsonObject) => Tool[], entries: JsonObject): Catalogs[] {
  return Object.entries(entries).map(([key, value]) => [to({}), to({ [key]: value })]);
}

function reorderings(to: (list: unknown[]) => Tool[], list: unknown[]): Catalogs {
  return [to(list), to(list.toReversed())];
}

export const REAL_CHANGES: Catalogs[] = [
  ...additions(withSchema, {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    $defs: { a: {} },
    title: "a",
    description: "a",
    required: ["a"],
    additionalProperties: false,
  }),
  ...additions((a) => withArguments({ a }), {
    type: "string",
    title: "a",
    description: "a",
    default: "a",
    examples: ["a"],
    format: "date",
    maxLength: 1,
  }),
  ...additions((annotations) => [toolWith({ annotations })], {
    title: "a",
    readOnlyHint: true,
    destructiveHint: false,
    idempotentHint: true,
    openWorldHint: false,
  }),
  ["optional", "required"].map((taskSupport) => [toolWith({ execution: { taskSupport } })]),
];

export const REAL_REORDERINGS: Catalogs[] = [
  ...["inputSchema", "outputSchema"].map((field) =>
    reorderings((required) => withSchema({ required }, field), ["a", "b"]),
  ),
  ...Object.entries({ enum: ["a", "b"], type: ["null", "string"], anyOf: [{ const: 1 }, { const: 2 }] }).map(
    ([keyword, items]) => reorderings((list) => withArguments({ a: { [keyword]: list } }), items),
  ),
];
