// Checks of parsed JSON that allocate nothing for a sound value, since a simulation makes millions of them.
import { isObject } from "./wire.js";

/** What is wrong, and where. It holds none of the server's words, so it is safe to show. */
export interface ShapeProblem {
  path: string;
  problem: string;
}

export type Shape = (value: unknown) => ShapeProblem | undefined;

export function describeShapeProblem({ path, problem }: ShapeProblem): string {
  return `${path.replace(/^\./, "") || "it"} ${problem}`;
}

function misfit(value: unknown, wanted: string): ShapeProblem {
  if (value === undefined) return { path: "", problem: "is missing" };
  return { path: "", problem: value === null ? `is null, not ${wanted}` : `is not ${wanted}` };
}

function under(step: string, { path, problem }: ShapeProblem): ShapeProblem {
  return { path: step + path, problem };
}

export function satisfying(wanted: string, fits: (value: unknown) => boolean): Shape {
  return (value) => (fits(value) ? undefined : misfit(value, wanted));
}

export const STRING: Shape = (value) => (typeof value === "string" ? undefined : misfit(value, "a string"));
export const BOOLEAN: Shape = satisfying("true or false", (value) => typeof value === "boolean");
export const OBJECT: Shape = satisfying("an object", isObject);

export function oneOf(...words: string[]): Shape {
  return satisfying(words.map((word) => `"${word}"`).join(" or "), (value) => words.includes(value as string));
}

export function listOf(item: Shape): Shape {
  return (value) => {
    if (!Array.isArray(value)) return misfit(value, "a list");
    for (let index = 0; index < value.length; index++) {
      const found = item(value[index]);
      if (found) return under(`[${index}]`, found);
    }
    return undefined;
  };
}

/** An object whose keys the server chooses. */
export function mapOf(item: Shape): Shape {
  return (value) => {
    if (!isObject(value)) return misfit(value, "an object");
    for (const key in value) {
      const found = item(value[key]);
      if (found) return under(".*", found);
    }
    return undefined;
  };
}

export type Fields = Record<string, Shape>;

/** Other fields may hold anything. One that is undefined never reaches the wire, so it is absent. */
export function objectOf(required: Fields, optional: Fields = {}): Shape {
  const needed = Object.keys(required);
  const fields = new Map(
    Object.entries({ ...optional, ...required }).map(([key, shape]) => [key, { shape, isNeeded: key in required }]),
  );
  return (value) => {
    if (!isObject(value)) return misfit(value, "an object");
    let present = 0;
    for (const key in value) {
      const field = fields.get(key);
      const part = value[key];
      if (!field || part === undefined) continue;
      const found = field.shape(part);
      if (found) return under(`.${key}`, found);
      if (field.isNeeded) present++;
    }
    if (present === needed.length) return undefined;
    return { path: `.${needed.find((key) => value[key] === undefined)}`, problem: "is missing" };
  };
}

/** An object whose `type` says which of several it is. */
export function byType(shapes: Fields): Shape {
  const known = new Map<unknown, Shape>(Object.entries(shapes));
  const unknown = objectOf({ type: oneOf(...Object.keys(shapes)) });
  return (value) => ((isObject(value) && known.get(value.type)) || unknown)(value);
}
