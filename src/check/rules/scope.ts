// What each rule reads, and whether that is of our target or of other things.

import type { Family } from "../../model/metrics/family.js";
import type { Scraping } from "../../model/metrics/metrics.js";
import { platformMatch } from "../../model/metrics/platform.js";
import { sampledKind, selectedFamilies, selectorScope } from "../../model/metrics/scope.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import { matcher } from "../../prometheus/promql/matchers.js";
import { memo } from "../../prometheus/promql/memo.js";
import { rulesReadBy, scrapedSelectors } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import { type NativeRead, nativeReads } from "./native.js";
import { isPlatformMetric } from "./platform.js";
import { possibleTypos, type Typo } from "./typos.js";

/** What a selector that no rule produces is to us. */
export interface ClassifiedSelector {
  selector: Selector;
  /**
   * - `modelled`: we make its series, as the fault moves them. `misspelt` would be so but for its typo.
   * - `platform`: its series follow the replicas.
   * - `undeclared`, `unrelated`: its series go on as sampled. A fault may really move the first kind.
   * - `absent`: the user says that it has no series.
   * - `unmodelled`, `native`: it is about our server, and we make no series of it.
   * - `foreign`: it is about other things, and nothing is known of it.
   */
  kind:
    | "modelled"
    | "misspelt"
    | "platform"
    | "undeclared"
    | "unrelated"
    | "absent"
    | "unmodelled"
    | "native"
    | "foreign";
  families: Family[];
  typo?: Typo;
}

export interface RuleInput extends ClassifiedSelector {
  /** The rule whose expression holds the selector. */
  rule: Rule;
}

export interface RuleScope {
  scraping: Scraping;
  /** By rule index, through recording rules. */
  inputs: RuleInput[][];
  /** The rules that read no series that we make. Whether they fire says nothing of a scenario. */
  outOfScope: Set<number>;
  /** The alerts that we can evaluate truly. One that reads nothing at all is among them, as it may inhibit another. */
  alerts: Rule[];
  /** Those, and all that they read. */
  evaluated: Rule[];
  /** The alerts that need a native histogram of our target. Their silence proves nothing. */
  needNative: Map<Rule, NativeRead>;
}

export function classifySelector(selector: Selector, scraping: Scraping): ClassifiedSelector {
  const kind = selectorScope(scraping, selector.matchers);
  if (kind === "unmodelled") {
    const sampled = sampledKind(scraping, selector.matchers);
    if (sampled) return { selector, kind: sampled, families: [] };
  }
  if (kind !== "modelled" && scraping.metrics.isAbsent?.(selector.name ?? ""))
    return { selector, kind: "absent", families: [] };
  const onPlatform = kind === "foreign" && platformMatch(scraping.metrics, selector.matchers);
  if (onPlatform) return { selector, kind: onPlatform === "fully" ? "platform" : "unmodelled", families: [] };
  if (kind !== "foreign") return { selector, kind, families: selectedFamilies(scraping, selector.matchers) };
  for (const typo of possibleTypos(selector, scraping.metrics).filter(({ isCertain }) => isCertain)) {
    const mended = matcher(typo.meant.name, "=", typo.meant.value);
    const matchers = selector.matchers.map((one) => (one === typo.matcher ? mended : one));
    if (selectorScope(scraping, matchers) === "modelled")
      return { selector, kind: "misspelt", families: selectedFamilies(scraping, matchers), typo };
  }
  return { selector, kind, families: [] };
}

/**
 * Whether reading this puts a rule in scope. A simulated stack has only the series that we make. A real one has many
 * that nobody declared, so there all count but the platform's, unless one is declared as something that a fault moves.
 */
export function putsInScope({ selector, kind, families }: ClassifiedSelector, stack: "simulated" | "real"): boolean {
  if (stack === "simulated") return ["modelled", "misspelt", "platform", "undeclared", "unrelated"].includes(kind);
  return !isPlatformMetric(selector.name ?? "") || families.some(({ source }) => source !== "target");
}

export function scopeRules(ruleSet: RuleSet, scraping: Scraping): RuleScope {
  const allAlerts = ruleSet.rules.filter(({ kind }) => kind === "alert");
  const native = allAlerts.flatMap((alert) => nativeReads(alert, ruleSet, scraping).map((read) => ({ alert, read })));
  const read = memo(
    (selector: Selector): ClassifiedSelector =>
      native.some(({ read }) => read.selector === selector)
        ? { selector, kind: "native", families: [] }
        : classifySelector(selector, scraping),
  );
  const inputs = ruleSet.rules.map((reader) =>
    scrapedSelectors(ruleSet, reader).map(({ selector, rule }) => ({ ...read(selector), rule })),
  );
  const isOurs = ({ index }: Rule): boolean => inputs[index]!.some((input) => putsInScope(input, "simulated"));
  const alerts = allAlerts.filter((rule) => isOurs(rule) || inputs[rule.index]!.length === 0);
  return {
    scraping,
    inputs,
    outOfScope: new Set(ruleSet.rules.filter((rule) => !isOurs(rule)).map(({ index }) => index)),
    alerts,
    needNative: new Map(native.filter(({ read }) => !read.hasFallback).map(({ alert, read }) => [alert, read])),
    evaluated: [...new Set(alerts.flatMap((rule) => [rule, ...rulesReadBy(ruleSet, rule)]))],
  };
}
