import { hash } from "node:crypto";
import canonicalize from "canonicalize";
import { isModern } from "../protocol/versions.js";
import { compareText, type JsonObject, type Tool } from "./tool.js";

export const PROJECTION = "v1";
export const DIGEST_FIELDS = [
  "name",
  "title",
  "description",
  "inputSchema",
  "outputSchema",
  "annotations",
  "execution",
];
const MODERN_FIELDS = DIGEST_FIELDS.filter((field) => field !== "execution");

function fieldsOf(protocol?: string): string[] {
  return protocol !== undefined && isModern(protocol) ? MODERN_FIELDS : DIGEST_FIELDS;
}

/** The RFC 8785 form. */
export function canonical(value: unknown): string {
  return canonicalize(value) ?? "";
}

export function hashText(text: string): string {
  return `sha256:${hash("sha256", text)}`;
}

export function pick(item: JsonObject, fields: readonly string[]): JsonObject {
  const present = fields.filter((field) => Object.hasOwn(item, field) && item[field] !== undefined);
  return Object.fromEntries(present.map((field) => [field, item[field]]));
}

/** What the digest keeps of a tool. The stateless revisions have no `execution`. */
export function project(tool: Tool, protocol?: string): Tool {
  return pick(tool, fieldsOf(protocol)) as Tool;
}

/** The digest of any list, over the given fields, sorted by the field `key`. */
export function hashItems(items: readonly JsonObject[], fields: readonly string[], key = "name"): string {
  const forms = items
    .map((item) => ({ name: fields.includes(key) ? String(item[key]) : "", text: canonical(pick(item, fields)) }))
    .sort((a, b) => compareText(a.name, b.name) || compareText(a.text, b.text));
  return hashText(`[${forms.map(({ text }) => text).join(",")}]`);
}

/** The last few frozen catalogs, since a simulation lists the same ones thousands of times. */
const recent: { tools: Tool[]; fields: string[]; digest: string }[] = [];

/** The digest of a catalog, as `mcp-firedrill digest` prints it. */
export function digestOf(tools: readonly Tool[], protocol?: string): string {
  const fields = fieldsOf(protocol);
  const known = recent.find(
    (seen) =>
      seen.fields === fields && seen.tools.length === tools.length && seen.tools.every((tool, i) => tool === tools[i]),
  );
  if (known) return known.digest;
  const digest = hashItems(tools, fields);
  if (tools.every(Object.isFrozen)) {
    recent.unshift({ tools: [...tools], fields, digest });
    recent.splice(16);
  }
  return digest;
}
