import { formatMatcher, type Matcher } from "../promql/matchers.js";
import type { Route } from "./config.js";

/** The values that a label can have, if a matcher lists them: `a="x"` or `a=~"x|y"`. */
export function possibleValues(known: Matcher[], name: string): string[] | undefined {
  const facts = known.filter((fact) => fact.name === name);
  const listing = facts.find(({ op, value }) => op === "=" || (op === "=~" && /^[\w |-]*$/.test(value)));
  const listed = listing?.op === "=" ? [listing.value] : listing?.value.split("|");
  return listed?.filter((value) => facts.every((fact) => fact.test(value)));
}

/**
 * Sibling routes, each filed under one of its matchers, so that a wide tree isn't compared pair by pair. A matcher that
 * lists no values covers only its own repetition, or values that are listed for its label.
 */
export class SiblingIndex {
  private readonly order = new Map<Route, number>();
  private readonly filed = new Map<string, Route[]>();
  private readonly unfiled: Route[] = [];

  add(route: Route): void {
    this.order.set(route, this.order.size);
    const load = (keys: string[]): number => keys.reduce((sum, key) => sum + (this.filed.get(key)?.length ?? 0), 0);
    const choices = route.matchers
      .filter(({ op, value }) => op !== "=~" || value !== ".*")
      .map((matcher) => listedKeys([matcher], matcher.name) ?? [formatMatcher(matcher), matcher.name]);
    const [rarest] = choices.sort((a, b) => load(a) - load(b));
    if (!rarest) this.unfiled.push(route);
    for (const key of rarest ?? []) {
      if (!this.filed.has(key)) this.filed.set(key, []);
      this.filed.get(key)!.push(route);
    }
  }

  /** In order, at least those that take some alert that meets `known`, whatever its other labels. */
  near(known: Matcher[]): Route[] {
    const keys = known.flatMap((fact) => {
      const listed = listedKeys(known, fact.name);
      return [formatMatcher(fact), ...(listed ? [fact.name, ...listed] : [])];
    });
    const found = new Set([...this.unfiled, ...keys.flatMap((key) => this.filed.get(key) ?? [])]);
    return [...found].sort((a, b) => this.order.get(a)! - this.order.get(b)!);
  }
}

function listedKeys(matchers: Matcher[], name: string): string[] | undefined {
  return possibleValues(matchers, name)?.map((value) => `${name}=${value}`);
}
