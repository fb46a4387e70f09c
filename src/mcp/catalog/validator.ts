import { createRequire } from "node:module";
import type { Ajv, ErrorObject, Options, ValidateFunction } from "ajv";
import { byContent, remember } from "../../base/memo.js";
import { type Dialect, schemaDialect } from "./dialect.js";
import { limitsFor, withinSteps } from "./effort.js";
import { compilePattern } from "./regex.js";
import { isObject, type Schema } from "./tool.js";

// ajv is slow to load, and most commands never need it.
const require = createRequire(import.meta.url);

const AJV = { "draft-07": "ajv", "2019-09": "ajv/dist/2019", "2020-12": "ajv/dist/2020" };

const OPTIONS: Options = {
  strict: false,
  logger: false,
  ownProperties: true,
  validateSchema: false,
  inlineRefs: false,
  // Otherwise the code nests once for each property, and a wide schema overflows the stack.
  allErrors: true,
  code: {
    optimize: false,
    regExp: Object.assign((pattern: string) => compilePattern(pattern) ?? new RegExp(pattern), { code: "regexOf" }),
  },
};

const engines = new Map<Dialect, Ajv>();

function engineOf(dialect: Dialect): Ajv {
  return remember(engines, dialect, () =>
    require("ajv-formats")(new (require(AJV[dialect]))(OPTIONS), { keywords: false }),
  );
}

/** `$schema` has chosen the engine already, and `$async` would turn every verdict into a promise. */
function bodyOf(schema: unknown): Schema {
  if (!isObject(schema)) return schema as Schema;
  const { $schema: _, $async: __, ...body } = schema;
  return body;
}

function describe([error]: ErrorObject[]): string {
  return `${error!.instancePath || "the value"} ${error!.message}`;
}

/** Why a schema breaks the rules of its dialect. */
export const whyInvalid = byContent((schema: unknown): string | undefined => {
  const dialect = schemaDialect(schema);
  if (!dialect) return "its $schema is none of draft-07, 2019-09 and 2020-12";
  const engine = engineOf(dialect);
  return engine.validateSchema(bodyOf(schema)) ? undefined : describe(engine.errors!);
});

/** Whether a value fits, and if not, why. `fits` is undefined where that can't be told. */
export interface Fit {
  fits: boolean | undefined;
  why?: string;
}

export const TOO_COSTLY: Fit = { fits: undefined, why: "the schema is too costly to check" };

const checkerOf = byContent((schema: unknown, text): ((value: unknown) => Fit) => {
  const dialect = schemaDialect(schema);
  let validate: ValidateFunction;
  try {
    if (!dialect) throw new Error(whyInvalid(schema));
    validate = engineOf(dialect).compile(bodyOf(schema));
  } catch (error) {
    return () => ({ fits: undefined, why: `the schema is unusable: ${(error as Error).message}` });
  } finally {
    // One tool's `$id` must mean nothing to the next.
    if (dialect) engineOf(dialect).removeSchema();
  }
  const limited = limitsFor(text);
  const check = (value: unknown): Fit => {
    try {
      const fits = limited(() => validate(value));
      if (fits === undefined) return TOO_COSTLY;
      return fits ? { fits } : { fits, why: describe(validate.errors!) };
    } catch {
      // ajv's own code throws on some mixes of patternProperties and anyOf.
      return { fits: undefined, why: "ajv fails on this schema" };
    }
  };
  if (limited === withinSteps) return check;
  // Setting a deadline costs more than most checks, and a fake gives the same result thousands of times.
  const verdicts = new Map<string, Fit>();
  return (value) => {
    const json = withinSteps(() => JSON.stringify(value));
    return json && json.length < 4096 ? remember(verdicts, json, () => check(value), 16) : check(value);
  };
});

/** Checks a value with ajv. No `$ref` is ever fetched. */
export function checkFit(schema: unknown, value: unknown): Fit {
  return checkerOf(schema)(value);
}

/** Why a value doesn't fit a schema, or can't be shown to. Undefined if it fits. */
export function findViolation(schema: unknown, value: unknown): string | undefined {
  return checkFit(schema, value).why;
}
