import { z } from "zod";
import { parseYaml } from "../../base/document.js";
import { readSource } from "../../base/read.js";
import { formatKey, validate } from "../../base/validate.js";
import type { ClientProfile } from "./client-profile.js";

export const clientProfileSchema = z.strictObject({
  format: formatKey,
  name: z.string().min(1).describe("The client's name."),
  prefix: z.string().optional().describe("What the client puts before each tool's name."),
  maxNameLength: z.int().positive().optional().describe("The longest tool name that the client accepts."),
  namePunctuation: z.string().optional().describe("The characters allowed in names, besides ASCII letters and digits."),
  booleanSchemas: z.boolean().optional().describe("Whether the client accepts `true` or `false` as a schema."),
  dialects: z
    .array(z.enum(["draft-07", "2019-09", "2020-12"]))
    .min(1)
    .optional()
    .describe("The JSON Schema dialects that the client accepts."),
});

export function readClientProfile(path: string): ClientProfile {
  return validate(parseYaml(readSource(path)), clientProfileSchema).value;
}
