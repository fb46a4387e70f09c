import { z } from "zod";
import { parseYaml } from "../../base/document.js";
import { readSource } from "../../base/read.js";
import { formatKey, validate } from "../../base/validate.js";
import type { ClientProfile } from "./client-profile.js";

export const clientProfileSchema = z.strictObject({
  format: formatKey,
  name: z.string().min(1),
  prefix: z.string().optional(),
  maxNameLength: z.int().positive().optional(),
  namePunctuation: z.string().optional(),
  booleanSchemas: z.boolean().optional(),
  dialects: z
    .array(z.enum(["draft-07", "2019-09", "2020-12"]))
    .min(1)
    .optional(),
});

export function readClientProfile(path: string): ClientProfile {
  return validate(parseYaml(readSource(path)), clientProfileSchema).value;
}
