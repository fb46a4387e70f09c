import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratch } from "./measure.js";

export function saved(name, content) {
  const file = join(scratch, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  return file;
}

export const listOf = (length, item) => Array.from({ length }, (_, index) => item(index));

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** No two tools have the same schema, so nothing can be answered from a cache. */
export function tool(index, { maxLength = 200, states = ["open", "closed"], note = "" } = {}) {
  return {
    name: `search_${index}`,
    description: `Search collection ${index} for the records that match a query.${note}`,
    annotations: { readOnlyHint: true },
    inputSchema: {
      type: "object",
      properties: {
        [`query${index}`]: { type: "string", maxLength, description: "What to look for" },
        limit: { type: "integer", minimum: 1, maximum: 100 },
        state: { type: "string", enum: states },
        filter: {
          type: "object",
          properties: { owner: { type: "string" }, labels: { type: "array", items: { type: "string" } } },
        },
      },
      required: [`query${index}`],
    },
    outputSchema: { type: "object", properties: { total: { type: "integer" } }, required: ["total"] },
  };
}

export const catalog = (name, editOf = () => ({}), length = 10_000) =>
  saved(name, { tools: Array.from({ length }, (_, index) => tool(index, editOf(index))) });
