// Typed reads of a Yaml value, with Go's leniency: a field that is absent or null has its empty value.
import { parseDuration } from "../../base/duration.js";
import { InputError } from "../../base/problem.js";
import { correctTypo, didYouMean } from "../../base/suggest.js";
import { isMap, type Yaml, type YamlMap } from "./yaml.js";

export function refuse(node: Yaml, message: string, next?: string): never {
  throw new InputError({ ...node.placeOf(), message, next });
}

function refuseShape(node: Yaml, expected: string, next?: string): never {
  const { value, path } = node;
  const name =
    path.length === 1 ? "this document" : typeof path.at(-1) === "string" ? String(path.at(-1)) : "this item";
  const found = typeof value === "string" ? JSON.stringify(value.slice(0, 60)) : isMap(value) ? "a mapping" : "a list";
  return refuse(node, `${name} must be ${expected}, not ${found}`, next);
}

export function text(node: Yaml): string {
  const value = node.value ?? "";
  if (typeof value === "string") return value;
  return refuseShape(node, "text", "Put it in quotes if it starts with a brace or a bracket, or holds a colon.");
}

function scalar<T>(node: Yaml, expected: string, parse: (typed: string) => T | undefined): T | undefined {
  if (node.value === undefined || node.value === null) return undefined;
  return (typeof node.value === "string" ? parse(node.value) : undefined) ?? refuseShape(node, expected);
}

export function durationField(node: Yaml): number | undefined {
  return scalar(node, "a duration in whole units, such as 90s or 1h30m", parseDuration);
}

/** A number as YAML 1.1 spells it: `1_000`, `0x1f`, `010` (octal), `1e3`, `.inf`, `.nan`. */
function parseNumber(typed: string): number | undefined {
  const [, sign, digits = ""] = /^([-+]?)(.*)$/s.exec(typed.replaceAll("_", ""))!;
  if (/^\.(nan|NaN|NAN)$/.test(typed)) return Number.NaN;
  const spelling = digits.replace(/^\.(inf|Inf|INF)$/, "Infinity").replace(/^0([0-7]+)$/, "0o$1");
  const size = /^[\d.]/.test(digits) ? Number(spelling) : Number.NaN;
  return Number.isNaN(size) ? undefined : sign === "-" ? -size : size;
}

/** Go reads a number or a flag in quotes as text, and refuses the file. */
export function refuseQuoted(node: Yaml): Yaml {
  if (typeof node.value !== "string" || !node.isQuoted()) return node;
  return refuse(node, `${String(node.path.at(-1))} is in quotes, which make it text`, "Remove the quotes.");
}

export function float(node: Yaml): number | undefined {
  return scalar(node, "a number, .inf or .nan", parseNumber);
}

export function integer(node: Yaml): number | undefined {
  return scalar(node, "a whole number", (typed) => [parseNumber(typed)].find(Number.isInteger));
}

export function flag(node: Yaml): boolean | undefined {
  return scalar(refuseQuoted(node), "true or false", (typed) =>
    /^(y|yes|true|on)$/i.test(typed) ? true : /^(n|no|false|off)$/i.test(typed) ? false : undefined,
  );
}

export function items(node: Yaml): Yaml[] {
  const value = node.value ?? [];
  if (Array.isArray(value)) return value.map((_, index) => node.at(index));
  return refuseShape(node, "a list", 'Start each item with "- ".');
}

function mapping(node: Yaml): YamlMap {
  const value = node.value ?? {};
  return isMap(value) ? value : refuseShape(node, "a mapping", 'Write each entry as "key: value".');
}

export function textMap(node: Yaml): Record<string, string> {
  return Object.fromEntries(Object.keys(mapping(node)).map((key) => [key, text(node.at(key))]));
}

export function onlyKeys(node: Yaml, known: readonly string[]): void {
  const unknown = Object.keys(mapping(node)).find((key) => !known.includes(key));
  if (unknown !== undefined) refuse(node.at(unknown), `unknown key "${unknown}"`, didYouMean(unknown, known));
}

/** For a mapping of which we read only a part, so that other keys may be right. */
export function refuseTypos(node: Yaml, read: readonly string[]): void {
  const typo = Object.keys(mapping(node)).find((key) => correctTypo(key, read));
  if (typo !== undefined) refuse(node.at(typo), `unknown key "${typo}"`, didYouMean(typo, read));
}

/** Refuses a near miss of a known key, and returns the other unknown ones, which a newer version may have. */
export function unknownKeys(node: Yaml, known: readonly string[]): Yaml[] {
  const unknown = Object.keys(mapping(node)).filter((key) => !known.includes(key));
  if (unknown.length > 0) refuseTypos(node, known);
  return unknown.map((key) => node.at(key));
}

/** The key under which a value is written. */
export const keyOf = ({ path }: Yaml): string => String(path.at(-1));

/** Prometheus counts KB and KiB alike, as 1024 bytes. */
export function byteSize(node: Yaml): number | undefined {
  return scalar(node, "a size with a unit, such as 10MB", (typed) => {
    if (!/^(0|(\d*\.?\d+([KMGTPE]i?)?B)+)$/.test(typed)) return undefined;
    const parts = [...typed.matchAll(/([\d.]+)([A-Z])/g)];
    return parts.reduce((sum, [, size, unit]) => sum + Number(size) * 1024 ** "BKMGTPE".indexOf(unit!), 0);
  });
}
