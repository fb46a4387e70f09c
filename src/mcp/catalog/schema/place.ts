import { spend } from "../effort.js";
import { isObject, type Schema } from "../tool.js";
import { asList, asObject, type SchemaDocument } from "./compile.js";
import { all, any, type Formula, has, not, TRUE } from "./formula.js";

/** From a value to one inside it: a property, an item, the items from some index on, or any other property. */
export type Step = { key: string } | { index: number } | { from: number } | "other";

/** A schema that applies to a value `when` something holds of it. */
interface Part {
  schema: Schema;
  when: Formula;
  /** It stands under `if` or `not`, so it tests the value and doesn't describe it. */
  isTest: boolean;
  /** The part whose `$ref` led here. */
  referrer?: Part;
}

/** All that a document says about one spot in a value, through references, unions and conditions. */
export class SchemaPlace {
  readonly parts: Part[] = [];
  /** The described properties, each with the condition under which it is described. */
  readonly fields = new Map<string, Formula>();
  readonly #seen = new Map<Schema, Set<Formula>>();

  constructor(
    readonly document: SchemaDocument,
    readonly origins: unknown[],
  ) {
    for (const origin of origins) this.#add(origin, { when: TRUE, isTest: false });
    for (const { schema, when } of this.parts.filter(({ isTest }) => !isTest)) {
      for (const key of Object.keys(asObject(schema.properties))) {
        const known = this.fields.get(key);
        this.fields.set(key, known ? any([known, when]) : when);
      }
    }
  }

  get formula(): Formula {
    return this.origins.length > 0 ? any(this.origins.map(this.document.formulaOf)) : TRUE;
  }

  get schemas(): Schema[] {
    return this.parts.filter(({ isTest }) => !isTest).map(({ schema }) => schema);
  }

  /** How many leading items have a schema of their own. */
  get tupleLength(): number {
    return Math.max(0, ...this.schemas.map((schema) => this.document.itemsOf(schema).first.length));
  }

  originsAt(step: Step): unknown[] {
    const inner = this.schemas.flatMap((schema): unknown[] => {
      const described = asObject(schema.properties);
      if (step === "other") return [schema.additionalProperties, ...Object.values(asObject(schema.patternProperties))];
      if ("key" in step) return Object.hasOwn(described, step.key) ? [described[step.key]] : [];
      const { first, rest } = this.document.itemsOf(schema);
      return ["index" in step ? (first[step.index] ?? rest) : rest];
    });
    return [...new Set(inner.filter((origin) => origin !== undefined))];
  }

  /** The values given for a keyword. One beside a `$ref` hides the one behind it. */
  valuesOf(keyword: string): unknown[] {
    const isHidden = ({ referrer }: Part): boolean =>
      referrer !== undefined && (Object.hasOwn(referrer.schema, keyword) || isHidden(referrer));
    return this.parts
      .filter((part) => Object.hasOwn(part.schema, keyword) && !isHidden(part))
      .map(({ schema }) => schema[keyword]);
  }

  #add(schema: unknown, { when, isTest, referrer }: Omit<Part, "schema">): void {
    spend();
    if (!isObject(schema)) return;
    const seen = this.#seen.get(schema) ?? new Set();
    if (seen.has(when)) return;
    this.#seen.set(schema, seen.add(when));
    const part = { schema, when, isTest, referrer };
    this.parts.push(part);
    const { formulaOf, resolve } = this.document;
    const addIf = (inner: unknown, condition: Formula): void =>
      this.#add(inner, { when: all([when, condition]), isTest });
    if ("$ref" in schema) this.#add(resolve(schema), { when, isTest, referrer: part });
    for (const inner of asList(schema.allOf)) this.#add(inner, { when, isTest, referrer: part });
    for (const branch of [...asList(schema.anyOf), ...asList(schema.oneOf)]) addIf(branch, formulaOf(branch));
    for (const [key, inner] of this.document.dependenciesOf(schema)) addIf(inner, has(key));
    if ("if" in schema) {
      addIf(schema.then, formulaOf(schema.if));
      addIf(schema.else, not(formulaOf(schema.if)));
    }
    for (const test of [schema.if, schema.not]) this.#add(test, { when, isTest: true });
  }
}
