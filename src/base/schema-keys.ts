// The keys of a zod object, as the manual and `list --faults` describe them.
import { z } from "zod";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface Key {
  name: string;
  description: string;
  required: boolean;
  /** The only values that it takes. */
  choices?: unknown[];
  /** Fixed values that it takes besides others, such as `none` besides a duration. */
  keywords?: unknown[];
  default?: unknown;
}

/** What a user may write, before any transform. */
export function writtenSchema(definition: z.ZodType): JsonSchema {
  return z.toJSONSchema(definition, {
    io: "input",
    // zod leaves out the default of a key that has a transform. One that is text is still what a user would write.
    override({ zodSchema: { _zod }, jsonSchema }) {
      if (_zod.def.type === "default" && typeof _zod.def.defaultValue === "string")
        jsonSchema.default = _zod.def.defaultValue;
    },
  });
}

/** The alternatives of a union, or else the schema itself. */
export const formsOf = (schema: JsonSchema): JsonSchema[] => schema.anyOf?.flatMap(formsOf) ?? [schema];

export function keysOf({ properties = {}, required = [] }: JsonSchema): Key[] {
  return Object.entries(properties as Record<string, JsonSchema>).map(([name, schema]) => {
    const lists = formsOf(schema)
      .flatMap((form) => (form.items ? formsOf(form.items as JsonSchema) : [form]))
      .map(fixedValuesOf);
    const fixed = [...new Set(lists.flat())];
    return {
      name,
      description: schema.description ?? "",
      required: required.includes(name),
      ...(fixed.length > 0 && (lists.every((list) => list.length > 0) ? { choices: fixed } : { keywords: fixed })),
      default: schema.default,
    };
  });
}

/** A constant 0 is a duration that needs no unit, and not worth naming. */
const fixedValuesOf = (form: JsonSchema): unknown[] => form.enum ?? (form.const ? [form.const] : []);

export const asCode = (value: unknown): string => `\`${value}\``;

/** Its description, and then what the description leaves unsaid. */
export function describeKey({ description, required, choices, keywords, default: usual }: Key): string {
  const unsaid = (lead: string, values: unknown[] = []): string | false =>
    values.some((value) => !description.includes(asCode(value))) && `${lead} ${values.map(asCode).join(", ")}.`;
  const hasDefault = usual !== undefined && usual !== "" && typeof usual !== "object";
  return [
    description,
    unsaid("Values:", choices),
    unsaid("Can be", keywords),
    hasDefault && !/\bdefault\b/i.test(description) && `Default ${asCode(usual)}.`,
    required && "Required.",
  ]
    .filter(Boolean)
    .join(" ");
}
