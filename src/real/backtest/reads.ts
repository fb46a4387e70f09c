// Which series the rules need from history, and from when.

import { groupBy } from "../../base/memo.js";
import { descendants, type Selector } from "../../prometheus/promql/ast.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import { formatMatcher, type Matcher } from "../../prometheus/promql/matchers.js";
import { LOOKBACK } from "../../prometheus/promql/reads.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { ALERTS, ALERTS_FOR_STATE, ruleReads } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { RuleStream } from "../../prometheus/rules/stream.js";

interface Need {
  matchers: readonly Matcher[];
  /** No evaluation reads a sample from before this. */
  from: number;
  /** How long before an evaluation its oldest sample may lie. */
  reach: number;
  /** Only instant selectors heed staleness markers. */
  needsMarkers: boolean;
}

/** One selector in one rule. */
export interface Use extends Need {
  rule: Rule;
  selector: Selector;
  /** The selector's offset, plus those of the subqueries around it. */
  offset: number;
  /** For how long it reads a sample. */
  window: number;
  /** `files`: a rule records the metric, so nothing is read for it. `unrecorded`: but not with the labels selected. */
  origin: "history" | "files" | "unrecorded";
}

/** The selector of one request. Its series also serve the `uses` that select fewer. */
export interface Read extends Need {
  uses: Use[];
}

export const isAlertState = (name: string | undefined): boolean => name === ALERTS || name === ALERTS_FOR_STATE;

/** Whether a stored series was written by some version of these rules. Ours are evaluated afresh, and never mixed with it. */
export function writtenBy(ruleSets: readonly RuleSet[]): (labels: Labels) => boolean {
  const rules = ruleSets.flatMap(({ rules }) => rules);
  const namesOf = (kind: Rule["kind"]): Set<string> =>
    new Set(rules.filter((rule) => rule.kind === kind).map(({ name }) => name));
  const [recorded, alerts] = [namesOf("record"), namesOf("alert")];
  return (labels) =>
    isAlertState(labels.__name__)
      ? alerts.has(labelValue(labels, "alertname"))
      : recorded.has(labelValue(labels, "__name__"));
}

export function isInstant({ expr }: Rule, selector: Selector): boolean {
  return !descendants(expr).some((part) => part.kind === "range" && part.selector === selector);
}

export function usesOf({ ruleSet, tasks }: RuleStream, isOurs: (labels: Labels) => boolean): Use[] {
  return tasks.flatMap(({ rule, grid, queryOffset }) => {
    // A query in an annotation has no say in who is told, and may select a great deal.
    const labelsQuery = rule.templates.labels.some(([, template]) => template.asksPrometheus);
    return ruleReads(ruleSet, rule)
      .filter(({ inTemplate, selector }) => !inTemplate || (labelsQuery && selector.matchers.length > 0))
      .map(({ selector, reach, producers }): Use => {
        const { matchers } = selector;
        const fixed = Object.fromEntries(
          matchers.filter(({ op }) => op === "=").map(({ name, value }) => [name, value]),
        );
        const origin = !isOurs(fixed) ? "history" : producers.length > 0 ? "files" : "unrecorded";
        const back = Math.max(LOOKBACK, reach + queryOffset) + 1;
        const offset = descendants(rule.expr).reduce(
          (sum, part) => sum + (part.kind === "subquery" && descendants(part).includes(selector) ? part.offset : 0),
          selector.offset,
        );
        return {
          rule,
          selector,
          offset,
          window: reach - offset,
          origin,
          matchers,
          from: grid.start - back,
          reach: back,
          needsMarkers: isInstant(rule, selector),
        };
      });
  });
}

export function planReads(uses: readonly Use[]): Read[] {
  const needs = uses.filter(({ origin }) => origin === "history");
  const byName = groupBy(needs, ({ matchers }) => matchers.find(({ name }) => name === "__name__")?.value);
  return [...byName.values()].flatMap((alike) => {
    const reads: Read[] = [];
    for (const need of alike.toSorted((a, b) => a.matchers.length - b.matchers.length)) {
      const own = new Set(need.matchers.map(formatMatcher));
      // A wide selector isn't held for long on account of a narrow one.
      const serves = ({ matchers, reach }: Read): boolean =>
        matchers.every((one) => own.has(formatMatcher(one))) &&
        (matchers.length === own.size || need.reach <= 12 * reach);
      const { matchers, from, reach } = need;
      const read =
        reads.find(serves) ?? reads[reads.push({ matchers, from, reach, needsMarkers: false, uses: [] }) - 1]!;
      read.from = Math.min(read.from, from);
      read.reach = Math.max(read.reach, reach);
      read.needsMarkers ||= need.needsMarkers;
      read.uses.push(need);
    }
    return reads;
  });
}
