import { distance } from "fastest-levenshtein";
import type { RuleSet } from "../../alerting/rules/rule-set.js";
import { seriesNames, UP } from "../../measure/family.js";
import { isKnownAbsent, shapesNamed } from "../../measure/scope.js";
import type { Selector } from "../../promql/ast.js";
import { formatMatcher } from "../../promql/matchers.js";
import type { Config } from "../../scenario/config.js";
import { isInfrastructure } from "../infrastructure.js";
import type { Flaw } from "./flaw.js";

/** For a selector that reads nothing of ours. Most are about other things, so it takes a sign that this one was meant for us. */
export function nameFlaw(selector: Selector, ruleSet: RuleSet, config: Config): Flaw | undefined {
  const { name, matchers } = selector;
  if (name === undefined || name.startsWith("ALERTS")) return undefined;
  const { sample, families, target } = config.metrics;
  const named = shapesNamed(config, matchers);
  if (named.length > 0)
    return named[0]!.family === UP && !config.metrics.target.job ? undefined : targetFlaw(selector, named[0]!.target);

  const sampled = [...(sample?.values() ?? [])].flatMap((family) => [
    family.name,
    ...family.series.map((one) => one.name),
  ]);
  const recorded = ruleSet.rules.filter(({ kind }) => kind === "record").map((rule) => rule.name);
  const isElsewhere = matchers.some((one) => Object.hasOwn(target, one.name) && !one.test(target[one.name]!));
  if (isElsewhere || sampled.includes(name) || recorded.includes(name)) return undefined;

  if (name.includes(":")) {
    const meant = misspelt(name, recorded);
    return meant ? { at: selector, message: `no rule records ${name}`, next: `Did you mean "${meant}"?` } : undefined;
  }
  const ours = [...new Set(sample ? sampled : families.flatMap(seriesNames))].filter((one) => !isInfrastructure(one));
  const meant = misspelt(name, ours);
  const guess = meant ? `Did you mean "${meant}"? ` : "";
  if (!sample) {
    const next = `${guess}If it is another metric, declare it in firedrill.yaml.`;
    return meant ? { at: selector, message: `no metric ${name} is declared`, next } : undefined;
  }
  const prefix = (text: string): string => text.split("_")[0]!;
  const isKin =
    /(^|_)mcp_/.test(name) || (prefix(name) !== "http" && families.some((one) => prefix(one.name) === prefix(name)));
  if (!meant && !isKin && !isKnownAbsent(config, matchers)) return undefined;
  return {
    at: selector,
    message: `the sample has no metric ${name}`,
    next: `${guess}If it appears only after a failure, scrape again after one. If another exporter has it, add that scrape to \`sample\`.`,
  };
}

function targetFlaw({ name, matchers }: Selector, target: Readonly<Record<string, string>>): Flaw | undefined {
  const matcher = matchers.find(
    (one) => one.name !== "instance" && Object.hasOwn(target, one.name) && !one.test(target[one.name]!),
  );
  if (!matcher || matcher.op.startsWith("!")) return undefined;
  const ours = target[matcher.name]!;
  // job="billing" for billing-mcp is a slip, but job="billing-mcp-db" is a neighbour.
  const isSlip =
    distance(matcher.value, ours) <= Math.min(2, ours.length / 4) || (name !== "up" && ours.includes(matcher.value));
  const isUnset = matcher.name === "job" && ours === "mcp-server" && name !== "up";
  if (!isSlip && !isUnset) return undefined;
  return {
    at: matcher,
    message: `${formatMatcher(matcher)} doesn't select the server's ${name}, whose ${matcher.name} is "${ours}"`,
    next: "Correct the rule, or `target` in firedrill.yaml.",
  };
}

/** The name that differs only by a slip of the hand or by a suffix. */
function misspelt(name: string, known: string[]): string | undefined {
  const stem = (text: string): string => text.replace(/(_(total|seconds|count|sum|bucket))+$/, "");
  return (
    known.find((one) => distance(one, name) <= Math.min(2, name.length / 8)) ??
    known.find((one) => stem(one) === stem(name))
  );
}
