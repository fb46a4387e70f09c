// --match decides which alerts count and which are silenced. An alert of ours that it misses goes unseen, and pages.

import { listed } from "../../base/words.js";
import { urgencyOf } from "../../check/judge/alerts.js";
import { labelValues } from "../../prometheus/api/prometheus.js";
import { NoAnswer } from "../../prometheus/api/request.js";
import { formatMatcher, matchesAll } from "../../prometheus/promql/matchers.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Spell } from "./alert-watch.js";
import { ruleOf } from "./observed-timeline.js";
import { candidatesFor } from "./stack-rules.js";
import type { Survey } from "./survey.js";

export function isMatched({ options, external }: Survey, labels: Labels): boolean {
  return matchesAll(options.match, { ...external, ...labels });
}

export function isInScope(survey: Survey, { labels }: Spell): boolean {
  return isMatched(survey, labels) && isOfRuleInScope(survey, labels);
}

function isOfRuleInScope({ rules }: Survey, labels: Labels): boolean {
  return rules[ruleOf(labels, rules)]?.inScope ?? true;
}

/** The pages and tickets that may be ours, but lack a label of --match. One with another value is another server's. */
export function unlabelledSince(survey: Survey, spells: readonly Spell[], since: number): Spell[] {
  const { options, external } = survey;
  return spells.filter(({ labels: own, pendingAt }) => {
    const labels = { ...external, ...own };
    return (
      pendingAt >= since &&
      !isMatched(survey, own) &&
      options.match.every(({ name, test }) => !Object.hasOwn(labels, name) || test(labels[name]!)) &&
      urgencyOf(labels, options.config) !== undefined &&
      isOfRuleInScope(survey, own)
    );
  });
}

/** Why no alert that the drill causes could fit --match. */
export async function whyUnmatchable({ options, external, rules, script }: Survey): Promise<string | undefined> {
  for (const matcher of options.match) {
    const { name, test } = matcher;
    const mayMakeIt = rules.some(
      ({ labels, query }) => query.includes(`"${name}"`) || labels[name]?.includes("{{") || test(labels[name] ?? ""),
    );
    if (mayMakeIt || name === "alertname" || test(external[name] ?? "")) continue;
    const values = await labelValues(options.prometheus, name).catch((error: Error) => error);
    if (values instanceof NoAnswer) return `--match could not be checked: ${values.message}`;
    // A ruler alone doesn't serve them.
    if (values instanceof Error) continue;
    if (!values.some(test)) return `no series or rule has ${formatMatcher(matcher)}, which --match asks for`;
  }
  const missed = script.plan.expect
    .map((one) => (one.kind === "told" ? candidatesFor(one, rules) : []))
    .find((candidates) => candidates.length > 0 && candidates.every(({ loses }) => loses.length > 0));
  if (!missed) return undefined;
  const lost = listed(missed.flatMap(({ loses }) => loses));
  return `--match would miss ${listed(missed.map(({ name }) => name))}, whose alerts lack the label ${lost}`;
}
