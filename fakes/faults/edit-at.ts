// Edits of a JSON value by path. The value is never mutated, as a fake sends the same one again and again.
import { isDeepStrictEqual } from "node:util";
import { isObject } from "../../src/mcp/protocol/wire.js";

/** The path leads nowhere in this value. */
export const ABSENT = Symbol("absent");

/** The steps of a JSON Pointer. */
export function stepsOf(path: string): string[] {
  return path
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/**
 * Puts `to` at a path, or with undefined removes what is there. Only the last step may be new. In a list, a step is an
 * index, an item's `name`, `*` for every item, or `-` for a new last one. Gives the very same value if nothing changes.
 */
export function editAt(value: unknown, [step, ...rest]: string[], to: unknown): unknown {
  if (step === undefined) return isDeepStrictEqual(value, to) ? value : to;
  const mayAdd = rest.length === 0 && to !== undefined;
  if (Array.isArray(value)) {
    if (step === "-") return mayAdd ? [...value, to] : ABSENT;
    const edits = value.map((item, index) =>
      step === "*" || step === String(index) || item?.name === step ? editAt(item, rest, to) : ABSENT,
    );
    if (edits.every((edit) => edit === ABSENT)) return ABSENT;
    const items = edits.map((edit, index) => (edit === ABSENT ? value[index] : edit));
    return items.every((item, index) => item === value[index]) ? value : items.filter((item) => item !== undefined);
  }
  if (!isObject(value)) return ABSENT;
  const before = Object.hasOwn(value, step) ? value[step] : undefined;
  if (before === undefined && !mayAdd) return ABSENT;
  const after = editAt(before, rest, to);
  if (after === ABSENT) return ABSENT;
  if (after === before) return value;
  const { [step]: _, ...others } = value;
  return after === undefined ? others : { ...value, [step]: after };
}
