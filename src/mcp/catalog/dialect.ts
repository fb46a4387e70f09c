import { isObject } from "./tool.js";

export type Dialect = "draft-07" | "2019-09" | "2020-12";

/** Undefined where `$schema` names a dialect that we can't validate. Drafts 4 and 6 are read as draft 7. */
export function schemaDialect(schema: unknown): Dialect | undefined {
  const uri = isObject(schema) ? schema.$schema : undefined;
  if (uri === undefined) return "2020-12";
  const match = /^https?:\/\/json-schema\.org\/(?:draft-0[467]|draft\/(2019-09|2020-12))\/schema#?$/.exec(String(uri));
  return match ? ((match[1] as Dialect | undefined) ?? "draft-07") : undefined;
}
