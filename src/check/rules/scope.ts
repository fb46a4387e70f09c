// What each rule reads, and whether that is of our target or of other things.

import { memo } from "../../base/memo.js";
import type { Scraping } from "../../model/metrics/metrics.js";
import { platformMatch } from "../../model/metrics/platform.js";
import { sampledKind, selectedFamilies, selectorScope, selectsOtherServer } from "../../model/metrics/scope.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import { matcher } from "../../prometheus/promql/matchers.js";
import { rulesReadBy, scrapedSelectors } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import { exclusionIn } from "./excluded.js";
import type { ClassifiedSelector, RuleInput } from "./input.js";
import { inputWhoseLackFires } from "./missing-inputs.js";
import { type NativeRead, nativeReads } from "./native.js";
import { isPlatformMetric } from "./platform.js";
import { possibleTypos } from "./typos.js";

export interface RuleScope {
  scraping: Scraping;
  /** By rule index, through recording rules. */
  inputs: RuleInput[][];
  /** The rules that read no series that we make. Whether they fire says nothing of a scenario. */
  outOfScope: Set<number>;
  /** The alerts that we can evaluate truly. One that reads nothing at all is among them, as it may inhibit another. */
  alerts: Rule[];
  /** Those among them that are about other things, each with a series that it fires for want of, and that has none. */
  standing: Map<Rule, RuleInput>;
  /** The alerts, and all that they read. */
  evaluated: Rule[];
  /** The alerts that need a native histogram of our target. Their silence proves nothing. */
  needNative: Map<Rule, NativeRead>;
}

/** Mutants and edits of a rule set share its config, and most of its selectors. */
const classifierFor = memo(
  (scraping: Scraping) => memo((selector: Selector) => classified(selector, scraping), new WeakMap()),
  new WeakMap(),
);

export function classifySelector(selector: Selector, scraping: Scraping): ClassifiedSelector {
  return classifierFor(scraping)(selector);
}

function classified(selector: Selector, scraping: Scraping): ClassifiedSelector {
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
  if (selectsOtherServer(scraping, selector.matchers)) return { selector, kind, families: [] };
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
  const inputs = ruleSet.rules.map((reader): RuleInput[] => {
    const all = scrapedSelectors(ruleSet, reader).map(({ selector, rule }) => ({ rule, ...read(selector) }));
    const own = all.filter(({ kind }) => kind === "modelled").map(({ selector }) => selector);
    return all.map((input) =>
      input.kind === "foreign" && !selectsOtherServer(scraping, input.selector.matchers)
        ? { ...input, exclusion: exclusionIn(input.selector, input.rule, own, scraping) }
        : input,
    );
  });
  const isOurs = ({ index }: Rule): boolean => inputs[index]!.some((input) => putsInScope(input, "simulated"));
  const hasNoSeries = ({ kind, selector }: RuleInput): boolean =>
    kind === "absent" || (kind === "foreign" && scraping.metrics.isUnscraped?.(selector.matchers) === true);
  const standing = new Map(
    allAlerts.flatMap((rule) => {
      const input = isOurs(rule) ? undefined : inputWhoseLackFires(rule, inputs[rule.index]!, ruleSet, hasNoSeries);
      return input ? [[rule, input] as const] : [];
    }),
  );
  const alerts = allAlerts.filter((rule) => isOurs(rule) || inputs[rule.index]!.length === 0 || standing.has(rule));
  return {
    scraping,
    inputs,
    outOfScope: new Set(ruleSet.rules.filter((rule) => !isOurs(rule)).map(({ index }) => index)),
    alerts,
    standing,
    needNative: new Map(native.filter(({ read }) => !read.hasFallback).map(({ alert, read }) => [alert, read])),
    evaluated: [...new Set(alerts.flatMap((rule) => [rule, ...rulesReadBy(ruleSet, rule)]))],
  };
}
