// The functions that every Go template has.
import { show, sprint, sprintf } from "./printf.js";
import {
  ANY_TYPE,
  compareGoStrings,
  failCall,
  type GoFunction,
  GoMap,
  goType,
  isTrue,
  namedType,
  ofType,
  type TemplateHost,
  takes,
  takesMore,
  underlying,
  type Value,
} from "./values.js";

const HTML: Record<string, string> = {
  '"': "&#34;",
  "'": "&#39;",
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  "\0": "\ufffd",
};

const hex = (character: string, digits: number): string =>
  character.codePointAt(0)!.toString(16).toUpperCase().padStart(digits, "0");

export function htmlEscape(text: string): string {
  return text.replace(/["'&<>\0]/g, (character) => HTML[character]!);
}

export function queryEscape(text: string): string {
  return Buffer.from(text)
    .toString("latin1")
    .replace(/[^\w.~-]/g, (byte) => (byte === " " ? "+" : `%${hex(byte, 2)}`));
}

function escaping(escapeText: (text: string) => string): GoFunction {
  return takesMore([], (...values: Value[]) => escapeText(sprint(...values.map((value) => value ?? "<no value>"))));
}

function refuseMismatch(a: Value, b: Value, { major }: TemplateHost): void {
  if (typeof a === typeof b) return;
  failCall(`incompatible types for comparison${major === 2 ? "" : `: ${goType(a)} and ${goType(b)}`}`);
}

function equal(a: Value, b: Value, host: TemplateHost): boolean {
  if (a !== undefined && b !== undefined) refuseMismatch(a, b, host);
  if (b !== undefined && (a instanceof GoMap || Array.isArray(a)))
    failCall(`non-comparable type ${show(b)}: ${goType(b)}`);
  return a === b;
}

function less(a: Value, b: Value, host: TemplateHost): boolean {
  if (a === undefined || b === undefined || typeof a === "object" || typeof b === "object")
    failCall("invalid type for comparison");
  refuseMismatch(a, b, host);
  if (typeof a === "boolean") failCall("invalid type for comparison");
  return typeof a === "string" ? compareGoStrings(a, b as string) < 0 : a < (b as number);
}

function comparison(holds: typeof less): GoFunction {
  return takes([ANY_TYPE, ANY_TYPE], function (a: Value, b: Value) {
    return holds(underlying(a), underlying(b), this);
  });
}

function position(index: Value, most: number): number {
  if (typeof index !== "bigint")
    failCall(`cannot index slice/array with ${index === undefined ? "nil" : `type ${goType(index)}`}`);
  return index < 0 || index > most ? failCall(`index out of range: ${index}`) : Number(index);
}

function indexed(item: Value, key: Value): Value {
  if (item === undefined) failCall("index of untyped nil");
  if (item instanceof GoMap)
    return typeof key === "string" ? item.get(key) : failCall(`value has type ${goType(key)}; should be string`);
  if (typeof item !== "string" && !Array.isArray(item)) failCall(`can't index item of type ${goType(item)}`);
  const list = typeof item === "string" ? [...Buffer.from(item)].map(BigInt) : item;
  const at = position(key, list.length);
  if (at < list.length) return list[at];
  return failCall(`reflect: ${typeof item === "string" ? "string" : "slice"} index out of range`);
}

function slice(item: Value, ...bounds: Value[]): Value {
  if (typeof item !== "string" && !Array.isArray(item)) failCall(`can't slice item of type ${goType(item)}`);
  const list = typeof item === "string" ? Buffer.from(item) : item;
  const [from = 0, to = list.length] = bounds.map((bound) => position(bound, list.length));
  if (from > to) failCall(`invalid slice index: ${from} > ${to}`);
  return Array.isArray(list) ? ofType<Value[]>(namedType(item), list.slice(from, to)) : list.toString("utf8", from, to);
}

function length(item: Value): bigint {
  if (typeof item === "string") return BigInt(Buffer.byteLength(item));
  const list = item instanceof GoMap ? Object.keys(item.entries) : item;
  return Array.isArray(list) ? BigInt(list.length) : failCall(`len of type ${goType(item)}`);
}

/** `and` and `or` stop at the argument that decides, so they are given no later one. */
const lastEvaluated = takesMore([ANY_TYPE], (...values: Value[]) => values.at(-1));

export const BUILTINS: Record<string, GoFunction> = {
  and: lastEvaluated,
  or: lastEvaluated,
  not: takes([ANY_TYPE], (value: Value) => !isTrue(value)),
  eq: takesMore([ANY_TYPE], function (a: Value, ...others: Value[]) {
    return others.length === 0
      ? failCall("missing argument for comparison")
      : others.some((b) => equal(underlying(a), underlying(b), this));
  }),
  ne: comparison((a, b, host) => !equal(a, b, host)),
  lt: comparison(less),
  le: comparison((a, b, host) => less(a, b, host) || a === b),
  gt: comparison((a, b, host) => !less(a, b, host) && a !== b),
  ge: comparison((a, b, host) => !less(a, b, host)),
  len: takes([ANY_TYPE], (item: Value) => length(underlying(item))),
  index: takesMore([ANY_TYPE], (item: Value, ...keys: Value[]) => keys.reduce(indexed, item)),
  slice: takesMore([ANY_TYPE], slice),
  call: takesMore([ANY_TYPE], (value: Value) => failCall(`non-function of type ${goType(value)}`)),
  print: takesMore([], sprint),
  println: takesMore([], (...values: Value[]) => `${values.map(show).join(" ")}\n`),
  printf: takesMore(["string"], sprintf),
  html: escaping(htmlEscape),
  js: escaping((text) =>
    text
      .replace(/[\\'"]/g, "\\$&")
      .replace(/[<>&=]|(?![ \x7f])[\p{C}\p{Z}]/gu, (character) => `\\u${hex(character, 4)}`),
  ),
  urlquery: escaping(queryEscape),
};
