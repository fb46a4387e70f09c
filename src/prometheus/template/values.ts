// Go's values, as far as a template can reach them.

import { ownValue } from "../../base/own-value.js";
import type { PrometheusMajor } from "../promql/series.js";

/** A number is a float64, a bigint an int, and undefined is nil. An array of no named type is the result of a query. */
export type Value = string | number | bigint | boolean | undefined | Value[] | GoMap | GoObject;

export class GoMap {
  constructor(
    readonly entries: Readonly<Record<string, Value>>,
    /** What a missing key gives. */
    readonly zero: "" | undefined,
  ) {}

  get(key: string): Value {
    return Object.hasOwn(this.entries, key) ? this.entries[key] : this.zero;
  }

  sorted(): [string, Value][] {
    return Object.entries(this.entries).sort(([a], [b]) => compareGoStrings(a, b));
  }
}

export interface GoObject {
  type: string;
  fields?: Record<string, Value>;
  methods?: Record<string, GoFunction>;
  /** What its String method gives. */
  text?: string;
  /** A time or a duration, in nanoseconds. */
  nanos?: bigint;
}

/** The type of a slice or a map, where it has a name of its own. */
export interface NamedType<T = never> {
  name: string;
  methods?(value: T): Record<string, GoFunction>;
  /** Its String method. */
  text?(value: T): string;
}

const namedTypes = new WeakMap<object, NamedType>();

export function ofType<T extends Value[] | GoMap>(type: NamedType<T> | undefined, value: T): T {
  if (type) namedTypes.set(value, type);
  return value;
}

export function namedType(value: Value): NamedType<Value> | undefined {
  return typeof value === "object" ? namedTypes.get(value) : undefined;
}

export function methodOf(value: Value, name: string): GoFunction | undefined {
  const methods = isGoObject(value) ? value.methods : namedType(value)?.methods?.(value);
  return ownValue(methods, name);
}

/** A duration, a month or marked-up text compares and counts as the number or string that it is made of. */
export function underlying(value: Value): Value {
  if (!isGoObject(value) || value.type.endsWith("time.Time") || value.type.startsWith("*")) return value;
  return value.nanos ?? value.text ?? value;
}

/** What a template may ask of the Prometheus that renders it. */
export interface TemplateHost {
  major: PrometheusMajor;
  /** Unix milliseconds. */
  at: number;
  externalUrl: string;
  query(text: string): { labels: Readonly<Record<string, string>>; value: number }[];
}

export const ANY_TYPE = "interface {}";
export const SAMPLE = "*template.sample";
export const SAMPLES = "template.queryResult";

export interface GoFunction {
  /** Go's names of the parameters' types, which are checked before the call. */
  takes: string[];
  /** Any number of values of any type may follow. */
  variadic?: boolean;
  run(this: TemplateHost, ...args: never[]): Value;
}

export const takes = (types: string[], run: GoFunction["run"]): GoFunction => ({ takes: types, run });
export const takesMore = (types: string[], run: GoFunction["run"]): GoFunction => ({
  takes: types,
  variadic: true,
  run,
});

/** Thrown by a function, with the message that Go's would give. */
export class CallError extends Error {}

export function failCall(message: string): never {
  throw new CallError(message);
}

export function isGoObject(value: Value): value is GoObject {
  return typeof value === "object" && "type" in value;
}

export function goType(value: Value): string {
  const named = namedType(value);
  if (named) return named.name;
  if (value instanceof GoMap) return `map[string]${value.zero === "" ? "string" : ANY_TYPE}`;
  if (typeof value === "object") return Array.isArray(value) ? SAMPLES : value.type;
  const names: Record<string, string> = { string: "string", number: "float64", bigint: "int", boolean: "bool" };
  return names[typeof value] ?? "<nil>";
}

export function isTrue(value: Value): boolean {
  if (value instanceof GoMap) return Object.keys(value.entries).length > 0;
  return Array.isArray(value) ? value.length > 0 : Boolean(underlying(value)) || Number.isNaN(value);
}

export function compareGoStrings(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}
