import { dialectOf } from "./dialect.js";
import type { LintPolicy } from "./manifest.js";
import { byContent } from "./memo.js";
import { regexOf } from "./regex.js";
import { listOf, mapOf } from "./schema/compile.js";
import { eachSchema, resolverOf } from "./schema/references.js";
import { isObject, type Schema } from "./tool.js";
import { invalidityOf } from "./validator.js";

export interface SchemaFault {
  kind: "invalid_schema" | "dangling_ref";
  message: string;
  /** False where the schema may be sound, and only JavaScript or this program can't read it. */
  isFatal: boolean;
  /** It is a reference to another document. */
  isRemote?: boolean;
}

/** Why a schema can't be used to validate anything. */
export const faultsOf = byContent((root: Schema): SchemaFault[] => {
  const faults: SchemaFault[] = [];
  const invalidity = invalidityOf(root);
  if (invalidity) {
    const isFatal = dialectOf(root) !== undefined && !String(root.$schema).includes("draft-04");
    faults.push({
      kind: "invalid_schema",
      message: `is ${isFatal ? "invalid" : "unreadable"}: ${invalidity}`,
      isFatal,
    });
  }
  const resolve = resolverOf(root);
  const loopFree = new Set<unknown>();
  const loops = (schema: unknown, trail: Set<unknown>): boolean => {
    if (!isObject(schema) || loopFree.has(schema)) return false;
    if (trail.has(schema)) return true;
    const inPlace = [resolve(schema), ...[schema.allOf, schema.anyOf, schema.oneOf].flatMap(listOf), schema.not];
    const found = trail.size < 1000 && inPlace.some((inner) => loops(inner, trail.add(schema)));
    trail.delete(schema);
    loopFree.add(schema);
    return found;
  };
  eachSchema(root, (schema, pointer) => {
    const at = `at ${pointer || "its root"}`;
    if (typeof schema.$ref === "string") {
      const isLost = resolve(schema) === undefined && !dialectOf({ $schema: schema.$ref });
      if (isLost || loops(schema, new Set())) {
        const cause = isLost ? "is not within the schema" : "only leads back to itself";
        const message = `has a $ref ${at} that ${cause}: ${schema.$ref}`;
        faults.push({ kind: "dangling_ref", message, isFatal: true, isRemote: isLost && !schema.$ref.startsWith("#") });
      }
    }
    const patterns = [schema.pattern, ...Object.keys(mapOf(schema.patternProperties))];
    if (patterns.some((pattern) => typeof pattern === "string" && !regexOf(pattern))) {
      faults.push({
        kind: "invalid_schema",
        message: `has a pattern ${at} that JavaScript can't read`,
        isFatal: false,
      });
    }
  });
  return faults;
});

const SHORT_FORMATS = ["date", "time", "date-time", "uuid", "ipv4", "ipv6", "hostname"];

/** The strings and arrays that the policy wants bounded and that aren't, each as the rest of a sentence. */
export function unboundedIn(root: Schema, { boundedStrings, boundedArrays }: LintPolicy): string[] {
  if (!boundedStrings && !boundedArrays) return [];
  const found: string[] = [];
  const resolve = resolverOf(root);
  const owners = new Map<Schema, Schema[]>();
  eachSchema(root, (schema, pointer, parent) => {
    const isBranch = /\/(allOf|anyOf|oneOf)\/\d+$/.test(pointer);
    const around = [schema, ...(isBranch ? owners.get(parent!)! : [])];
    owners.set(schema, around);
    const parts = around.flatMap((part) => [part, ...listOf(part.allOf), resolve(part)]).filter(isObject);
    const says = (...keywords: string[]): boolean => parts.some((part) => keywords.some((keyword) => keyword in part));
    const types = says("enum", "const") || pointer.endsWith("/propertyNames") ? [] : [schema.type].flat();
    const isShort = SHORT_FORMATS.includes(schema.format as string);
    if (boundedStrings && types.includes("string") && !says("maxLength") && !isShort) {
      found.push(`${pointer} is a string with no maxLength`);
    }
    const isTuple = schema.items === false || schema.additionalItems === false;
    if (boundedArrays && types.includes("array") && !says("maxItems") && !isTuple) {
      found.push(`${pointer} is an array with no maxItems`);
    }
  });
  return found;
}
