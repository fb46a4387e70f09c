import { type Headers, isObject } from "./wire.js";

const WRAPPED = /^=\?base64\?(.*)\?=$/s;
const PLAIN = /^(?![ \t])[\t\x20-\x7e]*(?<![ \t])$/;
const ANNOTATION = "x-mcp-header";
const HEADER_TYPES = ["string", "integer", "boolean"];
/** Keywords that hold values rather than schemas. */
export const DATA_KEYWORDS = ["const", "default", "enum", "examples"];

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** Any text as the value of an `Mcp-Name` or `Mcp-Param-*` header. */
export function encodeHeaderValue(text: string): string {
  return PLAIN.test(text) && !WRAPPED.test(text) ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

/** Undefined if what is wrapped is not the base64 of any text. */
export function decodeHeaderValue(value: string): string | undefined {
  const base64 = value.startsWith("=?") ? WRAPPED.exec(value)?.[1] : undefined;
  if (base64 === undefined) return value;
  const text = Buffer.from(base64, "base64").toString();
  return Buffer.from(text).toString("base64") === base64 ? text : undefined;
}

/** An argument that must be repeated in a header. */
interface HeaderParam {
  header: string;
  path: string[];
}

/** Undefined means that an annotation is invalid, for which an HTTP client must drop the tool. */
export function headerParams(inputSchema: unknown): HeaderParam[] | undefined {
  const params: HeaderParam[] = [];
  // `path` is undefined once the walk has left the chain of `properties`.
  const isValid = (schema: unknown, path?: string[]): boolean => {
    if (Array.isArray(schema)) return schema.every((item) => isValid(item));
    if (!isObject(schema)) return true;
    return Object.entries(schema).every(([keyword, value]) => {
      if (keyword === "properties" && isObject(value)) {
        return Object.entries(value).every(([name, property]) => isValid(property, path && [...path, name]));
      }
      if (keyword !== ANNOTATION) return DATA_KEYWORDS.includes(keyword) || isValid(value);
      const types = [schema.type].flat().filter((type) => type !== "null");
      if (!path?.length || types.length === 0 || !types.every((type) => HEADER_TYPES.includes(type as string)))
        return false;
      if (typeof value !== "string" || !HEADER_NAME.test(value)) return false;
      const header = `mcp-param-${value.toLowerCase()}`;
      params.push({ header, path });
      return params.filter((param) => param.header === header).length === 1;
    });
  };
  return isValid(inputSchema, []) ? params : undefined;
}

export function paramHeaders(inputSchema: unknown, args: unknown): Headers {
  const headers: Record<string, string> = {};
  for (const { header, path } of headerParams(inputSchema) ?? []) {
    const value = path.reduce((at, key) => (isObject(at) && Object.hasOwn(at, key) ? at[key] : undefined), args);
    if (value !== undefined && typeof value !== "object") headers[header] = encodeHeaderValue(String(value));
  }
  return headers;
}
