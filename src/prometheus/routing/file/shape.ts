// Building blocks for checking a document's shape. Each turns YAML text into the plain value that Alertmanager reads.
import type { Path } from "../../../base/document.js";
import { InputError, type Place, type Problem } from "../../../base/problem.js";
import { didYouMean } from "../../../base/suggest.js";
import { isNear } from "../../../base/typo.js";
import { durationField, items, refuse, text } from "../../files/fields.js";
import { isMap, type Yaml } from "../../files/yaml.js";

export type FieldReader<T = unknown> = (node: Yaml) => T;
export type Fields = Record<string, FieldReader>;
export type Section<F extends Fields> = { [K in keyof F]?: NonNullable<ReturnType<F[K]>> };

const origins = new WeakMap<object, (path: Path) => Place>();

/** Remembers where a plain object came from, for `placeOf`. */
export function located<T extends object>(value: T, origin: (path: Path) => Place): T {
  origins.set(value, origin);
  return value;
}

export function placeOf(section: object, ...path: Path): Place {
  return origins.get(section)!(path);
}

export function reject(section: object, path: Path, message: string, next: string): never {
  throw new InputError({ ...placeOf(section, ...path), message, next });
}

/** As `map`, but one bad item doesn't hide the problems of the others. */
export function mapAll<T, R>(list: readonly T[] = [], convert: (item: T, index: number) => R): R[] {
  const problems: Problem[] = [];
  const results = list.flatMap((item, index) => {
    try {
      return [convert(item, index)];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const problem of error.problems) problems.push(problem);
      return [];
    }
  });
  if (problems.length > 0) throw new InputError(problems);
  return results;
}

export function listOf<T>(shape: FieldReader<T>): FieldReader<T[]> {
  return (node) => mapAll(items(node), shape);
}

function keysOf(node: Yaml): string[] {
  const value = node.value ?? {};
  return isMap(value)
    ? Object.keys(value)
    : refuse(node, "expected a mapping here", 'Write each entry as "key: value".');
}

export function mapOf<T>(shape: FieldReader<T>): FieldReader<Record<string, T>> {
  return (node) => Object.fromEntries(mapAll(keysOf(node), (key) => [key, shape(node.at(key))]));
}

/** The keys of a section that we don't know, and that a newer Alertmanager may. */
export const unknownKeys = new WeakMap<object, Yaml[]>();

/** A key's letters, which are the same in snake case and in camel case. */
export const lettersOf = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, "");

export function isNearMiss(key: string, known: string[]): boolean {
  return known.some((meant) => isNear(lettersOf(key), lettersOf(meant)));
}

/** A mapping with these keys, and no near miss of one. A key with no value counts as absent. `instead` has next steps for common wrong keys. */
export function section<F extends Fields>(
  fields: F,
  check?: (value: Section<F>) => void,
  instead?: Map<string, string>,
): FieldReader<Section<F>> {
  return (node) => {
    const unknown: Yaml[] = [];
    const entries = mapAll(keysOf(node), (key) => {
      const entry = node.at(key);
      if (Object.hasOwn(fields, key)) return entry.value === null ? [] : [[key, fields[key]!(entry)]];
      const known = Object.keys(fields);
      if (instead?.has(key) || isNearMiss(key, known) || !/^[a-z]\w*$/i.test(key))
        refuse(entry, `unknown key "${key}"`, instead?.get(key) ?? didYouMean(key, known));
      unknown.push(entry);
      return [];
    });
    const value = located(Object.fromEntries(entries.flat()), (path) => node.placeOf(path));
    if (unknown.length > 0) unknownKeys.set(value, unknown);
    check?.(value);
    return value;
  };
}

/** Fields of one shape, from their names with spaces between. */
export function each(names: string, shape: FieldReader = text): Fields {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, shape]));
}

export const anything: FieldReader = (node) => node.value;

export function durationText(node: Yaml): string {
  durationField(node);
  return text(node);
}

export function oneOf(...choices: string[]): FieldReader<string> {
  return (node) => {
    const value = text(node);
    if (value === "" || choices.includes(value)) return value;
    return refuse(node, `${String(node.path.at(-1))} cannot be "${value}"`, didYouMean(value, choices));
  };
}

export function needsOneOf(value: Record<string, unknown>, keys: string[], orElse = ""): void {
  if (keys.some((key) => value[key])) return;
  const names = keys.join(" or ");
  reject(value, [], `${names} is missing`, `Set ${names} here${orElse}.`);
}

/** The check that each of these keys has a value. */
export function needs(...keys: string[]): (value: Record<string, unknown>) => void {
  return (value) => mapAll(keys, (key) => needsOneOf(value, [key]));
}

export function atMostOneOf(value: Record<string, unknown>, keys: string[]): void {
  const [first, second] = keys.filter((key) => value[key]);
  if (second) reject(value, [second], `${first} and ${second} cannot both be set`, "Remove one of them.");
}

/** A setting can be given inline or in a file, but not both ways. */
export function inlineOrFile(value: Record<string, unknown>): void {
  for (const key of Object.keys(value)) atMostOneOf(value, [key, `${key}_file`]);
}

export function isLocated(value: object): boolean {
  return origins.has(value);
}
