import { z } from "zod";
import { defineShippedFault } from "./fault.js";

/** The methods whose results have each field. */
const METHODS = {
  instructions: ["initialize", "server/discover"],
  nextCursor: ["tools/list"],
  structuredContent: ["tools/call"],
};

export const nullField = defineShippedFault({
  name: "null-field",
  layer: "handler",
  about: "An optional field is sent as `null` instead of being left out, as some serializers do.",
  options: {
    field: z
      .enum(Object.keys(METHODS) as (keyof typeof METHODS)[])
      .default("structuredContent")
      .describe("The field to send as `null`."),
  },
  arm:
    ({ field }) =>
    ({ method }) =>
      METHODS[field].includes(method) ? { result: (result) => ({ ...result, [field]: null }) } : undefined,
});
