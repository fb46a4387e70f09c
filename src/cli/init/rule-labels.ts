// What the rules suggest of labels. That a rule selects one doesn't show that it exists, so all of it is a guess.
import type { Expr, Selector } from "../../prometheus/promql/ast.js";
import { descendants } from "../../prometheus/promql/ast.js";
import type { Matcher } from "../../prometheus/promql/matchers.js";
import { findSelectors } from "../../prometheus/promql/reads.js";
import { findProducers } from "../../prometheus/rules/dependencies.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import { isOutcomeValue, isToolLabel } from "./guess-labels.js";

/** A selector of scraped series, and the labels that its rule groups them by. */
export interface Mention extends Selector {
  by: string[];
}

/** What service discovery commonly adds to a target. No scrape can show these. */
export const TARGET_LABELS = "job instance namespace service pod container app cluster env environment".split(" ");

export function findMentions(ruleSet: RuleSet): Mention[] {
  const keptBy = (expr: Expr): string[] =>
    expr.kind === "aggregation" && expr.grouping.keep ? expr.grouping.names : [];
  return ruleSet.rules.flatMap(({ expr }) =>
    findSelectors(expr)
      .filter(({ selector }) => findProducers(ruleSet, selector).length === 0)
      .map(({ selector }) => ({
        ...selector,
        by: descendants(expr)
          .filter(({ from, to }) => from <= selector.from && selector.to <= to)
          .flatMap(keptBy),
      })),
  );
}

export const isOwnLabel = ({ name }: Matcher): boolean =>
  !name.startsWith("__") && !["le", "quantile", ...TARGET_LABELS].includes(name);

/** A family's own labels, each with the values that the rules suggest. */
export function mentionedLabels(mentions: Mention[]): Map<string, string[]> {
  const labels = new Map<string, string[]>();
  for (const matcher of mentions.flatMap(({ matchers }) => matchers).filter(isOwnLabel)) {
    const values = [...(labels.get(matcher.name) ?? []), ...valuesFor(matcher)];
    if (values.length > 0) labels.set(matcher.name, [...new Set(values)]);
  }
  for (const label of mentions.flatMap(({ by }) => by)) if (isToolLabel(label)) labels.set(label, [""]);
  return labels;
}

function valuesFor(matcher: Matcher): string[] {
  const { name, op, value } = matcher;
  const isRegex = op.endsWith("~");
  const isNegated = op.startsWith("!");
  const isNamed = (text: string): boolean => matcher.test(text) !== isNegated;
  const named = !isRegex ? [value] : /^[\w|/-]+$/.test(value) ? value.split("|") : USUAL_VALUES.filter(isNamed);
  if (isToolLabel(name)) return [""];
  // Excluding a health check's path says nothing of the path that MCP has.
  return isNegated ? named.filter((one) => isOutcomeValue(name, one)) : named;
}

const USUAL_VALUES = ["200", "400", "401", "429", "500", "503"];

/** The value that most selectors ask of a label. */
export function commonest(selectors: Selector[], label: string): string | undefined {
  const values = selectors
    .flatMap(({ matchers }) => matchers.filter(({ name }) => name === label))
    .flatMap((matcher) => wantedValue(matcher) ?? []);
  return mostFrequent(values);
}

/** A value that the matcher names and accepts. */
export function wantedValue(matcher: Matcher): string | undefined {
  const { op, value } = matcher;
  if (op === "=") return value || undefined;
  const plain = value.replaceAll(/\.\*|\\/g, "").split("|")[0]!;
  return op === "=~" && /^[\w./:-]+$/.test(plain) && matcher.test(plain) ? plain : undefined;
}

export function mostFrequent(values: string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}
