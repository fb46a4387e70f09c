// Cuts schemas down to what a comparison needs, so that it is quick and often remembered.
import { isObject, type Schema } from "../tool.js";
import { listOf, mapOf } from "./compile.js";
import { eachSchema } from "./references.js";

const PLAIN = new Set(["$schema", "type", "title", "description", "properties", "required", "additionalProperties"]);

/** Whether each property of an object is judged on its own, by nothing but its own schema. */
function isPlain(schema: Schema): boolean {
  const { properties = {}, required = [] } = schema;
  const isWellFormed = isObject(properties) && Array.isArray(required);
  return (
    isWellFormed && Object.keys(schema).every((key) => PLAIN.has(key)) && !/"\$\w*[rR]ef"/.test(JSON.stringify(schema))
  );
}

/**
 * Two schemas with `true` for each optional property that they spell alike, which is most of a typical edit. Where
 * nothing ties properties together, no witness needs such a property, and the schemas agree with the originals on
 * every value without one.
 */
export function withoutUnchanged(before: Schema, after: Schema): [Schema, Schema] {
  const both = [before, after];
  if (before.$schema !== after.$schema || !both.every(isPlain)) return [before, after];
  const required = new Set(both.flatMap((schema) => listOf(schema.required)));
  const [was, is] = [mapOf(before.properties), mapOf(after.properties)];
  const unchanged = Object.keys(was).filter(
    (key) => !required.has(key) && Object.hasOwn(is, key) && JSON.stringify(was[key]) === JSON.stringify(is[key]),
  );
  if (unchanged.length === 0) return [before, after];
  const blanks = Object.fromEntries(unchanged.map((key) => [key, true]));
  return [
    { ...before, properties: { ...was, ...blanks } },
    { ...after, properties: { ...is, ...blanks } },
  ];
}

/**
 * A schema and a value that fit exactly when the given ones do, with numbers for names and without the properties
 * that the value lacks. Compiling is most of what ajv costs, and many tools then share one compiled schema.
 */
export function anonymous(schema: Schema, value: unknown): [Schema, unknown] {
  if (!isObject(value) || !isPlain(schema)) return [schema, value];
  const [keys, described] = [Object.keys(value), mapOf(schema.properties)];
  const properties = keys.flatMap((key, index) => (Object.hasOwn(described, key) ? [[index, described[key]]] : []));
  const required = new Set(listOf(schema.required).map((key) => String(keys.indexOf(key as string))));
  return [
    { ...schema, properties: Object.fromEntries(properties), required: [...required] },
    { ...Object.values(value) },
  ];
}

/** A schema that accepts the same values, without what is written for people and models. */
export function withoutProse(schema: Schema): Schema {
  const copy: Schema = JSON.parse(JSON.stringify(schema));
  eachSchema(copy, (inner) => {
    for (const keyword of ["title", "description"]) if (typeof inner[keyword] === "string") delete inner[keyword];
  });
  return copy;
}
