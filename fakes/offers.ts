// What a fake offers besides tools.
import { UriTemplate } from "@modelcontextprotocol/sdk/shared/uriTemplate.js";
import { z } from "zod";

const described = {
  title: z.string().optional().describe("As in MCP."),
  description: z.string().optional().describe("As in MCP."),
};
const readable = {
  name: z.string().optional().describe("Its name. Default: its URI."),
  ...described,
  mimeType: z.string().optional().describe("As in MCP."),
  text: z.string().optional().describe("The content. In a template, {name} stands for that part of the URI."),
  blob: z
    .string()
    .regex(/^[A-Za-z\d+/]*={0,2}$/, "is not base64")
    .optional()
    .describe("The content in base64, instead of `text`."),
};

export const contentBlocks = z.array(z.looseObject({ type: z.string().describe("As in MCP.") })).min(1);

const prompt = z.strictObject({
  name: z.string().min(1).describe("The prompt's name."),
  ...described,
  arguments: z
    .array(
      z.looseObject({
        name: z.string().describe("The argument's name."),
        required: z.boolean().optional().describe("As in MCP."),
      }),
    )
    .optional()
    .describe("The prompt's arguments."),
  returns: z
    .union([z.string(), contentBlocks])
    .optional()
    .describe("Its text, or a content block for each message. {name} stands for that argument."),
});

const resource = z.strictObject({ uri: z.string().min(1).describe("The resource's URI."), ...readable });
const template = z.strictObject({
  uriTemplate: z.string().refine(isTemplate, "is not a URI template").describe("Such as `wiki://pages/{title}`."),
  ...readable,
});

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
  prompts: listOf(prompt, "name").describe("The prompts."),
  resources: listOf(resource, "uri").describe("The resources."),
  templates: listOf(template, "uriTemplate").describe("The resource templates."),
};

export type Offers = {
  [List in keyof typeof offersShape]: NonNullable<z.output<(typeof offersShape)[List]>>;
};
