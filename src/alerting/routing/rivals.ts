import type { Matcher } from "../../promql/matchers.js";
import type { Route } from "./config.js";

/** The values that a label can have, if a matcher lists them: `a="x"` or `a=~"x|y"`. */
export function possibleValues(known: Matcher[], name: string): string[] | undefined {
  const facts = known.filter((fact) => fact.name === name);
  const listing = facts.find(({ op, value }) => op === "=" || (op === "=~" && /^[\w |-]*$/.test(value)));
  const listed = listing?.op === "=" ? [listing.value] : listing?.value.split("|");
  return listed?.filter((value) => facts.every((fact) => fact.test(value)));
}

/** Sibling routes, filed under a value that each demands, so that a wide tree isn't compared pair by pair. */
export class Rivals {
  private readonly order = new Map<Route, number>();
  private readonly filed = new Map<string, Route[]>();
  private readonly unfiled: Route[] = [];

  add(route: Route): void {
    this.order.set(route, this.order.size);
    const load = (keys: string[]): number => keys.reduce((sum, key) => sum + (this.filed.get(key)?.length ?? 0), 0);
    const choices = route.matchers.flatMap((matcher) => {
      const keys = keysOf([matcher]);
      return keys.length > 0 ? [keys] : [];
    });
    const [rarest] = choices.sort((a, b) => load(a) - load(b));
    if (!rarest) this.unfiled.push(route);
    for (const key of rarest ?? []) {
      if (!this.filed.has(key)) this.filed.set(key, []);
      this.filed.get(key)!.push(route);
    }
  }

  /** In order, at least those that take some alert that meets `known`, whatever its other labels. */
  near(known: Matcher[]): Route[] {
    const found = new Set([...this.unfiled, ...keysOf(known).flatMap((key) => this.filed.get(key) ?? [])]);
    return [...found].sort((a, b) => this.order.get(a)! - this.order.get(b)!);
  }
}

function keysOf(matchers: Matcher[]): string[] {
  return matchers.flatMap(({ name }) => possibleValues(matchers, name)?.map((value) => `${name}=${value}`) ?? []);
}
