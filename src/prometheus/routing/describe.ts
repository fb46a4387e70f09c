import { formatMatcher } from "../promql/matchers.js";
import type { Inhibition, Route } from "./config.js";

export function quoteAll(named: readonly { name: string }[]): string {
  return named.map(({ name }) => `\`${name}\``).join(" and ");
}

export function describeRoute(route: Route): string {
  if (!route.parent) return "the root route";
  if (route.matchers.length === 0) return `the catch-all route to "${route.receiver}"`;
  return `the route {${route.matchers.map(formatMatcher).join(", ")}}`;
}

export function describeInhibition({ source }: Inhibition): string {
  return `the inhibition by {${source.map(formatMatcher).join(", ")}}`;
}

export const UNSELECTED = {
  message: "the Alertmanager resource doesn't select the AlertmanagerConfig that holds this receiver",
  next: "Check the resource's alertmanagerConfigSelector and alertmanagerConfigNamespaceSelector.",
};
