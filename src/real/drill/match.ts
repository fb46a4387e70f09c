// --match decides which alerts count and which are silenced. An alert of ours that it misses goes unseen, and pages.

import { listed } from "../../base/words.js";
import { urgencyOf } from "../../check/judge/alerts.js";
import { labelValues } from "../../prometheus/api/prometheus.js";
import { NoAnswer } from "../../prometheus/api/request.js";
import { formatMatcher, matchesAll } from "../../prometheus/promql/matchers.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { WatchedAlert } from "./alert-watch.js";
import { findRuleIndex } from "./observed-timeline.js";
import type { Preflight } from "./preflight.js";
import { candidatesFor } from "./stack-rules.js";

export function isMatched({ options, external }: Preflight, labels: Labels): boolean {
  return matchesAll(options.match, { ...external, ...labels });
}

export function isAlertInScope(preflight: Preflight, { labels }: WatchedAlert): boolean {
  return isMatched(preflight, labels) && isOfRuleInScope(preflight, labels);
}

function isOfRuleInScope({ rules }: Preflight, labels: Labels): boolean {
  return rules[findRuleIndex(labels, rules)]?.inScope ?? true;
}

/** The pages and tickets that may be ours, but lack a label of --match. One with another value is another server's. */
export function unlabelledSince(preflight: Preflight, alerts: readonly WatchedAlert[], since: number): WatchedAlert[] {
  const { options, external } = preflight;
  return alerts.filter(({ labels: own, pendingAt }) => {
    const labels = { ...external, ...own };
    return (
      pendingAt >= since &&
      !isMatched(preflight, own) &&
      options.match.every(({ name, test }) => !Object.hasOwn(labels, name) || test(labels[name]!)) &&
      urgencyOf(labels, options.config) !== undefined &&
      isOfRuleInScope(preflight, own)
    );
  });
}

/** Why no alert that the drill causes could fit --match. */
export async function whyUnmatchable({ options, external, rules, drillPlan }: Preflight): Promise<string | undefined> {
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
  const missed = drillPlan.plan.expect
    .map((one) => (one.kind === "told" ? candidatesFor(one, rules) : []))
    .find((candidates) => candidates.length > 0 && candidates.every(({ loses }) => loses.length > 0));
  if (!missed) return undefined;
  const lost = listed(missed.flatMap(({ loses }) => loses));
  return `--match would miss ${listed(missed.map(({ name }) => name))}, whose alerts lack the label ${lost}`;
}
