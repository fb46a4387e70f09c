// What a fake offers besides tools.
import { UriTemplate } from "@modelcontextprotocol/sdk/shared/uriTemplate.js";
import { z } from "zod";

const described = { title: z.string().optional(), description: z.string().optional() };
const readable = {
  name: z.string().optional().describe("Default: its URI."),
  ...described,
  mimeType: z.string().optional(),
  text: z.string().optional().describe("What a read gives. In a template, {name} stands for that part of the URI."),
  blob: z
    .string()
    .regex(/^[A-Za-z\d+/]*={0,2}$/, "is not base64")
    .optional()
    .describe("What a read gives, in base64, instead of `text`."),
};

export const contentBlocks = z.array(z.looseObject({ type: z.string() })).min(1);

const prompt = z.strictObject({
  name: z.string().min(1),
  ...described,
  arguments: z.array(z.looseObject({ name: z.string(), required: z.boolean().optional() })).optional(),
  returns: z
    .union([z.string(), contentBlocks])
    .optional()
    .describe("Its text, or a content block for each message. {name} stands for that argument."),
});

const resource = z.strictObject({ uri: z.string().min(1), ...readable });
const template = z.strictObject({ uriTemplate: z.string().refine(isTemplate, "is not a URI template"), ...readable });

function isTemplate(text: string): boolean {
  try {
    new UriTemplate(text).match("");
    return true;
  } catch {
    return false;
  }
}

function listOf<Item extends z.ZodObject>(
  item: Item,
  key: keyof z.output<Item> & string,
): z.ZodOptional<z.ZodArray<Item>> {
  return z
    .array(item)
    .refine((items) => new Set(items.map((one) => one[key])).size === items.length, `has two entries with one ${key}`)
    .optional();
}

export const offersShape = {
  prompts: listOf(prompt, "name"),
  resources: listOf(resource, "uri"),
  templates: listOf(template, "uriTemplate").describe("Resource templates."),
};

export type Offers = {
  [List in keyof typeof offersShape]: NonNullable<z.output<(typeof offersShape)[List]>>;
};
