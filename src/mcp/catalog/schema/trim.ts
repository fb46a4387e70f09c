// Cuts schemas down to what a comparison needs, so that it is quick and often remembered.
import { isObject, type Schema } from "../tool.js";
import { asList, asObject } from "./compile.js";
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

export interface Trimmed {
  schemas: [Schema, Schema];
  /** From a name at the root of the trimmed schemas to the real one. */
  nameOf(alias: string): string;
}

/**
 * Two schemas with `true` for each optional property that they spell alike, which is most of a typical edit, and with
 * numbers for names, so that one edit to many tools is judged once. Where nothing ties properties together, no witness
 * needs such a property, and the schemas agree with the originals on every value without one.
 */
export function trimmed(before: Schema, after: Schema): Trimmed {
  const both = [before, after];
  const required = new Set(both.flatMap((schema) => asList(schema.required) as string[]));
  const [was, is] = [asObject(before.properties), asObject(after.properties)];
  const names = [...new Set([...Object.keys(was), ...Object.keys(is), ...required])];
  if (before.$schema !== after.$schema || !both.every(isPlain) || !names.every(isAliasable)) {
    return { schemas: [before, after], nameOf: (name) => name };
  }
  // Names and aliases trade places, so a key that a witness invents can't meet a real one.
  const swaps = new Map(names.flatMap((name, index) => [[name, `#${index}`] as const, [`#${index}`, name] as const]));
  const swap = (name: string): string => swaps.get(name) ?? name;
  const isUnchanged = (key: string): boolean =>
    !required.has(key) && JSON.stringify(was[key]) === JSON.stringify(is[key]);
  const trim = (schema: Schema): Schema => {
    const entries = Object.entries(asObject(schema.properties));
    const properties = Object.fromEntries(entries.map(([key, of]) => [swap(key), isUnchanged(key) || of]));
    return { ...schema, properties, required: (asList(schema.required) as string[]).map(swap) };
  };
  return { schemas: [trim(before), trim(after)], nameOf: swap };
}

function isAliasable(name: unknown): boolean {
  return typeof name === "string" && !name.startsWith("#") && name !== "__proto__";
}

/** A schema that accepts the same values, without what is written for people and models. */
export function withoutProse(schema: Schema): Schema {
  const copy: Schema = JSON.parse(JSON.stringify(schema));
  eachSchema(copy, (inner) => {
    for (const keyword of ["title", "description"]) if (typeof inner[keyword] === "string") delete inner[keyword];
  });
  return copy;
}
