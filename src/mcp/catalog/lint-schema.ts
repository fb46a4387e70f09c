import { byContent } from "../../base/memo.js";
import { schemaDialect } from "./dialect.js";
import type { LintPolicy } from "./manifest.js";
import { compilePattern } from "./regex.js";
import { asList, asObject } from "./schema/compile.js";
import { createResolver, eachSchema } from "./schema/references.js";
import { isObject, type Schema } from "./tool.js";
import { whyInvalid } from "./validator.js";

export interface SchemaProblem {
  kind: "invalid_schema" | "dangling_ref";
  message: string;
  /** False where the schema may be sound, and only JavaScript or this program can't read it. */
  isFatal: boolean;
  /** It is a reference to another document. */
  isRemote?: boolean;
}

/** Why a schema can't be used to validate anything. */
export const findSchemaProblems = byContent((root: Schema): SchemaProblem[] => {
  const problems: SchemaProblem[] = [];
  const invalidity = whyInvalid(root);
  if (invalidity) {
    const isFatal = schemaDialect(root) !== undefined && !String(root.$schema).includes("draft-04");
    problems.push({
      kind: "invalid_schema",
      message: `is ${isFatal ? "invalid" : "unreadable"}: ${invalidity}`,
      isFatal,
    });
  }
  const resolve = createResolver(root);
  const loopFree = new Set<unknown>();
  const loops = (schema: unknown, trail: Set<unknown>): boolean => {
    if (!isObject(schema) || loopFree.has(schema)) return false;
    if (trail.has(schema)) return true;
    const inPlace = [resolve(schema), ...[schema.allOf, schema.anyOf, schema.oneOf].flatMap(asList), schema.not];
    const found = trail.size < 1000 && inPlace.some((inner) => loops(inner, trail.add(schema)));
    trail.delete(schema);
    loopFree.add(schema);
    return found;
  };
  eachSchema(root, (schema, pointer) => {
    const at = `at ${pointer || "its root"}`;
    if (typeof schema.$ref === "string") {
      const isLost = resolve(schema) === undefined && !schemaDialect({ $schema: schema.$ref });
      if (isLost || loops(schema, new Set())) {
        const cause = isLost ? "is not within the schema" : "only leads back to itself";
        const message = `has a $ref ${at} that ${cause}: ${schema.$ref}`;
        problems.push({
          kind: "dangling_ref",
          message,
          isFatal: true,
          isRemote: isLost && !schema.$ref.startsWith("#"),
        });
      }
    }
    const patterns = [schema.pattern, ...Object.keys(asObject(schema.patternProperties))];
    if (patterns.some((pattern) => typeof pattern === "string" && !compilePattern(pattern))) {
      problems.push({
        kind: "invalid_schema",
        message: `has a pattern ${at} that JavaScript can't read`,
        isFatal: false,
      });
    }
  });
  return problems;
});

const SHORT_FORMATS = ["date", "time", "date-time", "uuid", "ipv4", "ipv6", "hostname"];

/** The strings and arrays that the policy wants bounded and that aren't, each as the rest of a sentence. */
export function unboundedIn(root: Schema, { boundedStrings, boundedArrays }: LintPolicy): string[] {
  if (!boundedStrings && !boundedArrays) return [];
  const found: string[] = [];
  const resolve = createResolver(root);
  const owners = new Map<Schema, Schema[]>();
  eachSchema(root, (schema, pointer, parent) => {
    const isBranch = /\/(allOf|anyOf|oneOf)\/\d+$/.test(pointer);
    const around = [schema, ...(isBranch ? owners.get(parent!)! : [])];
    owners.set(schema, around);
    const parts = around.flatMap((part) => [part, ...asList(part.allOf), resolve(part)]).filter(isObject);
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
