import type { Path } from "../../base/document.js";
import { TOO_DEEP } from "../../base/extent.js";
import { LIMITS } from "../../base/limits.js";
import { isObject, type JsonObject } from "../protocol/wire.js";

export { isObject, type JsonObject };
export type Schema = JsonObject;

/** A tool as the specification has it. Only `name` is checked on the way in, so read the rest with care. */
export interface Tool extends JsonObject {
  name: string;
  title?: string;
  description?: string;
  inputSchema?: Schema;
  outputSchema?: Schema;
  annotations?: JsonObject;
  execution?: JsonObject;
}

/** Something wrong with a parsed value, and the way to it. */
export interface ValueProblem {
  path: Path;
  message: string;
  next?: string;
}

/** A tool that doesn't say that it only reads must be taken to write. */
export function changesData(tool: Tool): boolean {
  return tool.annotations?.readOnlyHint !== true;
}

const sound = new WeakSet<object>();

/** Why a listed item can't be used as a tool at all. Invalid schemas are the business of `lint`. */
export function findToolProblem(value: unknown): ValueProblem | undefined {
  if (!isObject(value)) return { path: [], message: "a tool must be an object" };
  if (sound.has(value)) return undefined;
  if (typeof value.name !== "string") return { path: ["name"], message: 'a tool needs a "name" that is a string' };
  const flaw = findJsonProblem(value);
  if (!flaw && Object.isFrozen(value)) sound.add(value);
  return flaw;
}

/** Whether a client could offer these to a model. */
export function isToolList(value: unknown): value is Tool[] {
  return Array.isArray(value) && value.every((tool) => !findToolProblem(tool) && isObject(tool.inputSchema));
}

const LONE_SURROGATE = /\p{Surrogate}/u;

/** Why a value has no canonical form under RFC 8785. */
export function findJsonProblem(value: unknown, depth = 0): ValueProblem | undefined {
  if (typeof value === "string" && LONE_SURROGATE.test(value)) {
    return { path: [], message: "this text holds half of a surrogate pair, so it has no canonical form" };
  }
  if (typeof value === "number" && !Number.isFinite(value)) {
    return { path: [], message: "this number is not finite as a 64-bit float, so it has no canonical form" };
  }
  if (typeof value !== "object" || value === null) return undefined;
  if (depth > LIMITS.nesting) return { path: [], ...TOO_DEEP };
  for (const key of Object.keys(value)) {
    const flaw = findJsonProblem(key) ?? findJsonProblem((value as JsonObject)[key], depth + 1);
    if (flaw) return { ...flaw, path: [key, ...flaw.path] };
  }
  return undefined;
}

/** By UTF-16 code units, whatever the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
