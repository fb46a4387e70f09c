import { orNothing } from "../../../base/attempt.js";
import { isObject, type Schema } from "../tool.js";

const BY_NAME = ["properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"];
const DIRECT = [
  ...["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "contains", "propertyNames", "additionalProperties"],
  ...["items", "prefixItems", "additionalItems", "unevaluatedItems", "unevaluatedProperties"],
];

/** The keywords that hold schemas. */
export const APPLICATORS = [...BY_NAME, ...DIRECT];

/** Visits every schema object in a document, with its JSON pointer and its parent. */
export function eachSchema(
  schema: unknown,
  visit: (schema: Schema, pointer: string, parent?: Schema) => void,
  pointer = "",
  parent?: Schema,
): void {
  if (!isObject(schema)) return;
  visit(schema, pointer, parent);
  for (const [keyword, value] of Object.entries(schema)) {
    if (!APPLICATORS.includes(keyword)) continue;
    const isMany = Array.isArray(value) || (BY_NAME.includes(keyword) && isObject(value));
    if (!isMany) eachSchema(value, visit, `${pointer}/${keyword}`, schema);
    for (const [key, child] of isMany ? Object.entries(value) : []) {
      eachSchema(child, visit, `${pointer}/${keyword}/${key}`, schema);
    }
  }
}

/** What a schema's `$ref` points to within its own document, or undefined. Nothing is ever fetched. */
export type Resolve = (schema: Schema) => unknown;

const NOWHERE = "schema://document/";

export function createResolver(root: unknown): Resolve {
  const bases = new Map<Schema | undefined, string>([[undefined, NOWHERE]]);
  const named = new Map<string, unknown>([[NOWHERE, root]]);
  const index = (schema: Schema, _: string, parent?: Schema): void => {
    const id = locate(schema.$id, bases.get(parent)!);
    const base = id?.base ?? bases.get(parent)!;
    bases.set(schema, base);
    if (id && !id.fragment) named.set(base, schema);
    for (const anchor of [id?.fragment, schema.$anchor, schema.$dynamicAnchor]) {
      if (anchor) named.set(`${base}#${anchor}`, schema);
    }
  };
  return (schema) => {
    if (bases.size === 1) eachSchema(root, index);
    const target = locate(schema.$ref, bases.get(schema) ?? bases.get(root as Schema)!);
    if (!target) return undefined;
    const { base, fragment } = target;
    if (fragment && !fragment.startsWith("/")) return named.get(`${base}#${fragment}`);
    const found = fragment.split("/").slice(1).reduce(follow, named.get(base));
    return isObject(found) || typeof found === "boolean" ? found : undefined;
  };
}

function locate(reference: unknown, base: string): { base: string; fragment: string } | undefined {
  if (typeof reference !== "string") return undefined;
  const [address = "", fragment = ""] = reference.split("#");
  return orNothing(() => ({
    base: address ? new URL(address, base).href : base,
    fragment: decodeURIComponent(fragment),
  }));
}

function follow(value: unknown, step: string): unknown {
  const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
  return typeof value === "object" && value !== null && Object.hasOwn(value, key) ? (value as Schema)[key] : undefined;
}
