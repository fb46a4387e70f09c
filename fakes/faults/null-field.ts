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
  about: "An optional field is sent as `null`, as by a serializer that writes out what is unset.",
  options: {
    field: z
      .enum(Object.keys(METHODS) as (keyof typeof METHODS)[])
      .default("structuredContent")
      .describe("Of the opening, of each page of tools, or of each call's result."),
  },
  arm:
    ({ field }) =>
    ({ method }) =>
      METHODS[field].includes(method) ? { result: (result) => ({ ...result, [field]: null }) } : undefined,
});
