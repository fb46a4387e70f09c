import { correctTypo, didYouMean } from "../../base/suggest.js";
import { CLASSES } from "./manifest.js";
import { findToolProblem, isObject, type JsonObject, type Tool, type ValueProblem } from "./tool.js";

export interface Listing {
  tools: Tool[];
  /** It is one page, and more follow. */
  partial: boolean;
}

const FORMS = "Give a tools/list response, its result, an array of tools or a manifest.";

/** A manifest has keys that no `tools/list` result has, or entries with a class. */
export function isManifest(value: unknown): boolean {
  if (!isObject(value) || "result" in value) return false;
  const isClassed = (entry: unknown): boolean =>
    isObject(entry) && "class" in entry && (!("inputSchema" in entry) || CLASSES.some((name) => name === entry.class));
  return "format" in value || "digests" in value || (Array.isArray(value.tools) && value.tools.some(isClassed));
}

/** The tools in a JSON-RPC response, a `tools/list` result or a bare array. */
export function listingIn(value: unknown): Listing | ValueProblem {
  if (Array.isArray(value)) return listingAt([], { tools: value });
  if (!isObject(value)) return { path: [], message: "this is not a catalog", next: FORMS };
  if (isObject(value.result)) return listingAt(["result", "tools"], value.result);
  if (isObject(value.error)) {
    const message = `this response is an error, not a catalog: ${JSON.stringify(value.error.message)}`;
    return { path: ["error"], message, next: "List the tools again, and save a response that succeeded." };
  }
  return listingAt(["tools"], value);
}

function listingAt(path: string[], { tools, nextCursor, ...others }: JsonObject): Listing | ValueProblem {
  if (!Array.isArray(tools)) {
    if (tools !== undefined) return { path, message: '"tools" must be a list', next: FORMS };
    const typo = Object.keys(others).find((key) => correctTypo(key, ["tools"]));
    const message = 'there is no "tools" list';
    return typo
      ? { path: path.with(-1, typo), message, next: didYouMean(typo, ["tools"]) }
      : { path, message, next: FORMS };
  }
  for (const [index, tool] of tools.entries()) {
    const flaw = findToolProblem(tool);
    if (flaw) return { path: [...path, index, ...flaw.path], message: `tool ${index + 1}: ${flaw.message}` };
  }
  return { tools, partial: typeof nextCursor === "string" };
}
