// Cuts schemas down to what a comparison needs, so that it is quick and often remembered.
import type { Schema } from "../tool.js";
import { listOf, mapOf } from "./compile.js";
import { eachSchema } from "./references.js";

const PLAIN = new Set(["$schema", "type", "title", "description", "properties", "required", "additionalProperties"]);

/**
 * Two schemas with `true` for each optional property that they spell alike, which is most of a typical edit. Where
 * nothing ties properties together, no witness needs such a property, and the schemas agree with the originals on
 * every value without one.
 */
export function withoutUnchanged(before: Schema, after: Schema): [Schema, Schema] {
  const both = [before, after];
  const isPlain = both.every((schema) => Object.keys(schema).every((keyword) => PLAIN.has(keyword)));
  if (!isPlain || before.$schema !== after.$schema || /"\$\w*[rR]ef"/.test(JSON.stringify(both)))
    return [before, after];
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

/** A schema that accepts the same values, without what is written for people and models. */
export function withoutProse(schema: Schema): Schema {
  const copy: Schema = JSON.parse(JSON.stringify(schema));
  eachSchema(copy, (inner) => {
    for (const keyword of ["title", "description"]) if (typeof inner[keyword] === "string") delete inner[keyword];
  });
  return copy;
}
