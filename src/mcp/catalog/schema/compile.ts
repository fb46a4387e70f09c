import { type Dialect, schemaDialect } from "../dialect.js";
import { canonical, hashText } from "../digest.js";
import { spend } from "../effort.js";
import { isObject, type JsonObject, type Schema } from "../tool.js";
import { isAsserted } from "./formats.js";
import * as f from "./formula.js";
import { all, any, type Formula, implies, not, type Type } from "./formula.js";
import { createResolver, type Resolve } from "./references.js";

export const BOUNDS = new Map<string, { on: f.TypeFamily; isMin: boolean; isExclusive: boolean }>([
  ["minimum", { on: "number", isMin: true, isExclusive: false }],
  ["maximum", { on: "number", isMin: false, isExclusive: false }],
  ["exclusiveMinimum", { on: "number", isMin: true, isExclusive: true }],
  ["exclusiveMaximum", { on: "number", isMin: false, isExclusive: true }],
  ["minLength", { on: "string", isMin: true, isExclusive: false }],
  ["maxLength", { on: "string", isMin: false, isExclusive: false }],
  ["minItems", { on: "array", isMin: true, isExclusive: false }],
  ["maxItems", { on: "array", isMin: false, isExclusive: false }],
  ["minProperties", { on: "object", isMin: true, isExclusive: false }],
  ["maxProperties", { on: "object", isMin: false, isExclusive: false }],
]);

const EVALUATE_ITEMS = ["allOf", "anyOf", "oneOf", "if", "contains", "$ref", "$dynamicRef"];

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** One schema document, read as ajv reads it. A malformed keyword is passed over: validity is checked elsewhere. */
export class SchemaDocument {
  readonly dialect: Dialect;
  readonly resolve: Resolve;
  readonly #formulas = new Map<Schema, Formula>();

  constructor(readonly root: unknown) {
    this.dialect = schemaDialect(root) ?? "2020-12";
    this.resolve = createResolver(root);
  }

  readonly formulaOf = (schema: unknown): Formula => {
    if (!isObject(schema)) return schema === false ? f.FALSE : f.TRUE;
    const known = this.#formulas.get(schema);
    if (known) return known;
    spend();
    let formula: Formula;
    const itself = f.later(() => formula);
    this.#formulas.set(schema, itself);
    formula = all([...scalars(schema), ...this.#objects(schema), ...this.#arrays(schema), ...this.#inPlace(schema)]);
    // OpenAPI's way to let a reference or a union be null. Beside a `type`, it only adds to the types.
    if (schema.nullable === true && schema.type === undefined) formula = any([formula, f.ofType("null")]);
    this.#formulas.set(schema, formula);
    return formula;
  };

  /** The schemas of an array's first items, and of the rest. */
  itemsOf(schema: Schema): { first: unknown[]; rest: unknown } {
    if (Array.isArray(schema.items)) return { first: schema.items, rest: schema.additionalItems };
    if (this.dialect !== "2020-12") return { first: [], rest: schema.items };
    const isAlone = !EVALUATE_ITEMS.some((keyword) => keyword in schema);
    return { first: asList(schema.prefixItems), rest: schema.items ?? (isAlone ? schema.unevaluatedItems : undefined) };
  }

  /** What must hold of an object once it has a key. */
  dependenciesOf(schema: Schema): [key: string, schema: unknown][] {
    if (!(schema.dependencies || schema.dependentRequired || schema.dependentSchemas)) return [];
    const newer = this.dialect === "draft-07" ? [] : [schema.dependentRequired, schema.dependentSchemas];
    return [schema.dependencies, ...newer]
      .flatMap((map) => Object.entries(asObject(map)))
      .map(([key, needs]) => [key, Array.isArray(needs) ? { required: needs } : needs]);
  }

  #objects(schema: Schema): Formula[] {
    return [
      ...asList(schema.required).map((key) => f.required(String(key))),
      ...Object.entries(asObject(schema.properties)).map(([key, of]) => f.property(key, this.formulaOf(of))),
      ...Object.entries(asObject(schema.patternProperties)).map(([pattern, of]) =>
        f.properties(f.matching("pattern", pattern), this.formulaOf(of)),
      ),
      "additionalProperties" in schema
        ? f.properties(not(describedNames(schema)), this.formulaOf(schema.additionalProperties))
        : f.TRUE,
      f.properties(not(this.formulaOf(schema.propertyNames)), f.FALSE),
      this.#unevaluatedProperties(schema),
    ];
  }

  #unevaluatedProperties(schema: Schema): Formula {
    const rest = this.dialect === "draft-07" ? f.TRUE : this.formulaOf(schema.unevaluatedProperties);
    if (rest === f.TRUE) return f.TRUE;
    const parts = new Set([schema]);
    let isExact = true;
    for (const part of parts) {
      const branches = [
        ...[part.anyOf, part.oneOf].flatMap(asList),
        ...[part.if, part.then, part.else].filter(isObject),
        ...this.dependenciesOf(part).map(([, of]) => of),
      ];
      const isLost = "$dynamicRef" in part || "$recursiveRef" in part || ("$ref" in part && !this.resolve(part));
      const takesAll = "additionalProperties" in part || (part !== schema && "unevaluatedProperties" in part);
      if (isLost || takesAll) return takesAll && isExact ? f.TRUE : this.#opaque(schema);
      isExact &&= branches.length === 0;
      for (const inner of [...asList(part.allOf), this.resolve(part), ...branches].filter(isObject)) parts.add(inner);
    }
    // A name that no branch describes is certainly unevaluated. For the others it depends on the branch.
    return all([f.properties(not(any([...parts].map(describedNames))), rest), isExact ? f.TRUE : this.#opaque(schema)]);
  }

  #arrays(schema: Schema): Formula[] {
    const { first, rest } = this.itemsOf(schema);
    const isCounted = "minContains" in schema || "maxContains" in schema;
    const isOpaque = this.dialect !== "draft-07" && (isCounted || (schema.unevaluatedItems ?? rest) !== rest);
    const mustContain = "contains" in schema && !(isOpaque && schema.minContains === 0);
    return [
      ...first.map((of, index) => f.item(index, this.formulaOf(of))),
      f.itemsFrom(first.length, this.formulaOf(rest)),
      schema.uniqueItems === true ? f.UNIQUE : f.TRUE,
      mustContain ? implies(f.ofType("array"), not(f.itemsFrom(0, not(this.formulaOf(schema.contains))))) : f.TRUE,
      isOpaque ? this.#opaque(schema) : f.TRUE,
    ];
  }

  #inPlace(schema: Schema): Formula[] {
    const parts = asList(schema.allOf).map(this.formulaOf);
    if ("$ref" in schema) {
      const target = this.resolve(schema);
      parts.push(target === undefined ? f.opaque(canonical([schema.$ref, schema.$id])) : this.formulaOf(target));
    }
    if ("$dynamicRef" in schema || "$recursiveRef" in schema) parts.push(this.#opaque(schema));
    if (Array.isArray(schema.anyOf)) parts.push(any(schema.anyOf.map(this.formulaOf)));
    if (Array.isArray(schema.oneOf)) {
      const branches = schema.oneOf.map(this.formulaOf);
      parts.push(any(branches), areTagged(branches) ? f.TRUE : not(twoOf(branches)));
    }
    if ("not" in schema) parts.push(not(this.formulaOf(schema.not)));
    if ("if" in schema) {
      const condition = this.formulaOf(schema.if);
      parts.push(implies(condition, this.formulaOf(schema.then)), implies(not(condition), this.formulaOf(schema.else)));
    }
    return [...parts, ...this.dependenciesOf(schema).map(([key, of]) => implies(f.has(key), this.formulaOf(of)))];
  }

  /** A schema with references means the same only within the same document. */
  #opaque(schema: Schema): Formula {
    const text = canonical(schema);
    return f.opaque(hashText(this.dialect + text + (/"\$\w*[rR]ef"/.test(text) ? canonical(this.root) : "")));
  }
}

function scalars(schema: Schema): Formula[] {
  const parts: Formula[] = [];
  for (const [keyword, limit] of Object.entries(schema)) {
    const bound = BOUNDS.get(keyword);
    if (bound && typeof limit === "number") parts.push(f.bound(bound.on, bound.isMin, limit, bound.isExclusive));
  }
  if (schema.type !== undefined) {
    const names = [schema.type, schema.nullable === true ? "null" : []].flat();
    parts.unshift(
      f.ofType(...(names.flatMap((name) => (name === "number" ? ["integer", "fraction"] : name)) as Type[])),
    );
  }
  if (Array.isArray(schema.enum)) parts.push(f.among(schema.enum));
  if ("const" in schema) parts.push(f.among([schema.const]));
  if (typeof schema.multipleOf === "number" && schema.multipleOf > 0) parts.push(f.multipleOf(schema.multipleOf));
  if (typeof schema.pattern === "string") parts.push(f.matching("pattern", schema.pattern));
  if (isAsserted(schema.format)) parts.push(f.matching("format", schema.format));
  return parts;
}

/** The property names that a schema describes, by name or by pattern. */
export function describedNames(schema: Schema): Formula {
  const patterns = Object.keys(asObject(schema.patternProperties)).map((pattern) => f.matching("pattern", pattern));
  return any([f.among(Object.keys(asObject(schema.properties))), ...patterns]);
}

/** Whether the branches are objects that a required property's constants tell apart, so that no two can hold. */
function areTagged(branches: Formula[]): boolean {
  const tagsOf = (branch: Formula, key: string): string[] | undefined => {
    const parts = f.splitConjuncts(branch);
    if (!parts.includes(f.ofType("object")) || !parts.includes(f.required(key))) return undefined;
    const limits = parts.flatMap((part) =>
      part.op === "property" && part.key === key ? f.splitConjuncts(part.of) : [],
    );
    const tags = limits.find((limit) => limit.op === "enum");
    return tags && [...tags.forms];
  };
  return f.splitConjuncts(branches[0] ?? f.TRUE).some((part) => {
    const tags = part.op === "required" ? branches.flatMap((branch) => tagsOf(branch, part.key)) : [undefined];
    return !tags.includes(undefined) && new Set(tags).size === tags.length;
  });
}

/** At least two of the branches hold. Halving keeps this far smaller than a list of all pairs. */
function twoOf(branches: Formula[]): Formula {
  if (branches.length < 2) return f.FALSE;
  const [left, right] = [branches.slice(0, branches.length >> 1), branches.slice(branches.length >> 1)];
  return any([all([any(left), any(right)]), twoOf(left), twoOf(right)]);
}
