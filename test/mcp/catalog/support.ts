import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect } from "vitest";
import { diffCatalogs } from "../../../src/mcp/catalog/diff.js";
import { corpus } from "../../support/needs.js";

export const DRAFT_7 = "http://json-schema.org/draft-07/schema#";

export const corpusJson = (...parts) => JSON.parse(readFileSync(corpus(...parts), "utf8"));
export const catalogNames = () =>
  readdirSync(corpus("catalogs"), { recursive: true }).filter((name) => /[\\/].*\.json$/.test(name));

const options = {
  strict: false,
  logger: false,

  validateSchema: false,
  code: { optimize: false },
};
const [draft7, draft2020] = [addFormats(new Ajv(options)), addFormats(new Ajv2020(options))];
// With this on, ajv throws on some mixes of patternProperties and anyOf.
const simple2020 = addFormats(new Ajv2020(options));
simple2020.opts.unevaluated = false;
const engineFor = (schema) =>
  schema.$schema === DRAFT_7 ? draft7 : JSON.stringify(schema).includes("unevaluated") ? draft2020 : simple2020;

/** A stock ajv, so that the product's own validator doesn't judge the product. */
export const accepts = (schema, value) => engineFor(schema).validate(schema, value);

export const object = (properties, more = {}) => ({ type: "object", properties, ...more });

/** The changes between two catalogs, with every witness checked. */
export function checkedDiff(before, after) {
  const changes = diffCatalogs(before, after);
  for (const { tool, path, severity, witness } of changes.filter((change) => "witness" in change)) {
    const side = path.startsWith("inputSchema") ? "inputSchema" : "outputSchema";
    const successor = /renamed to "(.*)"/.exec(
      changes.find((it) => it.tool === tool && it.path === "name")?.message,
    )?.[1];
    const was = before.find(({ name }) => name === tool)[side];
    const is = after.find(({ name }) => name === (successor ?? tool))[side];
    expect([severity, accepts(was, witness), accepts(is, witness)]).toEqual([
      "breaking",
      side === "inputSchema",
      side === "outputSchema",
    ]);
  }
  return changes;
}

export const diffSide = (side, before, after) =>
  checkedDiff(...[before, after].map((schema) => [{ name: "t", inputSchema: { type: "object" }, [side]: schema }]));

export const worstOf = (changes) => changes[0]?.severity ?? "none";
