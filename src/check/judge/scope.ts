// Which rules are about our target, and which are about other things?
import { distance } from "fastest-levenshtein";
import { isSlip } from "../../base/slip.js";
import { type Family, seriesNames, UP } from "../../model/metrics/family.js";
import { type Scraping, targetLabels } from "../../model/metrics/metrics.js";
import { canBeMade, familiesOf, scopeOf } from "../../model/metrics/scope.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import { formatMatcher, type Matcher, matcher } from "../../prometheus/promql/matchers.js";
import { rawSelectorsOf, rulesReadBy } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import { type NativeRead, nativeReads } from "./native.js";

/** A selector that no rule produces, and the rule whose expression holds it. */
export interface Input {
  selector: Selector;
  rule: Rule;
  /** `misspelt` would be `modelled` but for a slip. */
  kind: "modelled" | "unmodelled" | "foreign" | "misspelt" | "native";
  families: Family[];
  /** Whether it is known to match once the right thing goes wrong. */
  isSound?(): boolean;
  /** For a misspelt one: the matcher that slipped, and what it nearly says. */
  slip?: { matcher: Selector["matchers"][number]; meant: string };
}

export interface Scope {
  /** By rule index, through recording rules. */
  inputs: Input[][];
  /** The rules that read no series that we make. Whether they fire says nothing of a scenario. */
  outOfScope: Set<number>;
  /** The alerts that we can evaluate truly. One that reads nothing at all is among them, as it may inhibit another. */
  alerts: Rule[];
  /** Those, and all that they read. */
  evaluated: Rule[];
  /** The alerts that need a native histogram of our target. Their silence proves nothing. */
  needNative: Map<Rule, NativeRead>;
}

export function scopeRules(ruleSet: RuleSet, scraping: Scraping): Scope {
  const known = new Map<Selector, Input>();
  const needNative = new Map<Rule, NativeRead>();
  for (const alert of ruleSet.rules.filter(({ kind }) => kind === "alert")) {
    for (const read of nativeReads(alert, ruleSet, scraping)) {
      known.set(read.selector, { selector: read.selector, rule: read.rule, kind: "native", families: [] });
      if (!read.hasFallback) needNative.set(alert, read);
    }
  }
  const inputs = ruleSet.rules.map((rule) =>
    rawSelectorsOf(ruleSet, rule).map((read) => {
      if (!known.has(read.selector)) known.set(read.selector, { ...read, ...classify(read.selector, scraping) });
      return known.get(read.selector)!;
    }),
  );
  const isOurs = ({ index }: Rule): boolean =>
    inputs[index]!.some(({ kind }) => ["modelled", "misspelt"].includes(kind));
  const alerts = ruleSet.rules.filter(
    (rule) => rule.kind === "alert" && (isOurs(rule) || inputs[rule.index]!.length === 0),
  );
  return {
    inputs,
    outOfScope: new Set(ruleSet.rules.filter((rule) => !isOurs(rule)).map(({ index }) => index)),
    alerts,
    needNative,
    evaluated: [...new Set(alerts.flatMap((rule) => [rule, ...rulesReadBy(ruleSet, rule)]))],
  };
}

function classify(selector: Selector, scraping: Scraping): Pick<Input, "kind" | "families" | "isSound" | "slip"> {
  const kind = scopeOf(scraping, selector.matchers);
  const isSound = (): boolean => canBeMade(scraping, selector.matchers);
  if (kind !== "foreign") return { kind, families: familiesOf(scraping, selector.matchers), isSound };
  for (const slipped of selector.matchers) {
    for (const mended of mendings(slipped, scraping)) {
      const matchers = selector.matchers.map((one) => (one === slipped ? mended : one));
      if (scopeOf(scraping, matchers) !== "modelled") continue;
      const meant = mended.name === "__name__" ? mended.value : formatMatcher(mended);
      return { kind: "misspelt", families: familiesOf(scraping, matchers), slip: { matcher: slipped, meant } };
    }
  }
  return { kind, families: [] };
}

function mendings({ name, op, value }: Matcher, { metrics }: Scraping): Matcher[] {
  if (op !== "=") return [];
  const families = [UP, ...metrics.families];
  const ours: [string, string][] =
    name === "__name__"
      ? families.flatMap(seriesNames).map((metric) => [name, metric])
      : families.flatMap((family) =>
          Object.entries(targetLabels(metrics, family, { exporter: family.exporter, instance: "", index: 0 })),
        );
  return ours
    .filter(([label, text]) => (label === name ? isSlip(value, text) : text === value && isSlip(name, label)))
    .sort(([, a], [, b]) => distance(value, a) - distance(value, b))
    .map(([label, text]) => matcher(label, "=", text));
}
