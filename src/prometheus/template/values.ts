// Go's values, as far as an alert's template can reach them.
import type { PrometheusMajor } from "../promql/series.js";

/** A number is a float64, a bigint an int, and undefined is nil. An array is the result of a query. */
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
  if (value instanceof GoMap) return `map[string]${value.zero === "" ? "string" : ANY_TYPE}`;
  if (typeof value === "object") return Array.isArray(value) ? SAMPLES : value.type;
  const names: Record<string, string> = { string: "string", number: "float64", bigint: "int", boolean: "bool" };
  return names[typeof value] ?? "<nil>";
}

export function isTrue(value: Value): boolean {
  if (value instanceof GoMap) return Object.keys(value.entries).length > 0;
  return Array.isArray(value) ? value.length > 0 : Boolean(value) || Number.isNaN(value);
}

export function compareGoStrings(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}
