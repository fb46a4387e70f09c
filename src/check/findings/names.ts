import { isNear, isSlip, stemOf } from "../../base/slip.js";
import { nearest } from "../../base/suggest.js";
import { seriesNames, UP } from "../../model/metrics/family.js";
import type { Metrics } from "../../model/metrics/metrics.js";
import { isKnownAbsent, namesOurJob, shapesNamed } from "../../model/metrics/scope.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import { formatMatcher } from "../../prometheus/promql/matchers.js";
import { groupBy, memo } from "../../prometheus/promql/memo.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import { namesIn } from "../../prometheus/scrape/exposition.js";
import type { Config } from "../../setup/config/config.js";
import type { Flaw } from "./flaw.js";
import { isInfrastructure } from "./infrastructure.js";

const prefixOf = (name: string): string => name.split("_")[0]!;

/** Names, for finding the one that was meant. */
class Names {
  private readonly byStem: Map<string, string[]>;
  private readonly byLength: Map<number, string[]>;

  constructor(names: string[]) {
    this.byStem = groupBy(names, stemOf);
    this.byLength = groupBy(names, ({ length }) => length);
  }

  /** The name that differs only by a slip of the hand or by a suffix. */
  meantBy(name: string): string | undefined {
    const similar = [0, -1, 1, -2, 2].flatMap((longer) => this.byLength.get(name.length + longer) ?? []);
    const near = similar.filter((one) => isNear(name, one));
    return nearest(name, near)[0] ?? this.byStem.get(stemOf(name))?.[0];
  }
}

const recordedIn = memo(
  ({ rules }: RuleSet) => new Names(rules.filter(({ kind }) => kind === "record").map(({ name }) => name)),
  new WeakMap(),
);

const exportedIn = memo(({ sample, families }: Metrics) => {
  const names = sample ? [...namesIn(sample)] : families.flatMap(seriesNames);
  // Every web service has http_ metrics.
  const prefixes = new Set(families.map(({ name }) => prefixOf(name)).filter((prefix) => prefix !== "http"));
  return { names: new Names(names.filter((name) => !isInfrastructure(name))), prefixes };
}, new WeakMap());

/** For a selector that reads nothing of ours. Most are about other things, so it takes a sign that one was meant for us. */
export function nameFlaw(selector: Selector, ruleSet: RuleSet, config: Config): Flaw | undefined {
  const { name, matchers } = selector;
  if (name === undefined || name.startsWith("ALERTS")) return undefined;
  const { sample, target } = config.metrics;
  const [named] = shapesNamed(config, matchers);
  if (named) return targetFlaw(selector, named.target) ?? (named.family === UP ? upFlaw(selector, target) : undefined);
  const isElsewhere = matchers.some((one) => Object.hasOwn(target, one.name) && !one.test(target[one.name]!));
  if (isElsewhere || (sample && namesIn(sample).has(name))) return undefined;

  const { names, prefixes } = exportedIn(config.metrics);
  const meant = (name.includes(":") ? recordedIn(ruleSet) : names).meantBy(name);
  if (meant === name) return undefined;
  const guess = meant ? `Did you mean "${meant}"?` : "";
  if (name.includes(":")) return meant ? { at: selector, message: `no rule records ${name}`, next: guess } : undefined;
  if (!sample) {
    const next = `${guess} If it is another metric, declare it in firedrill.yaml.`;
    return meant ? { at: selector, message: `no metric ${name} is declared`, next } : undefined;
  }
  const isKin = /(^|_)mcp_/.test(name) || prefixes.has(prefixOf(name));
  if (!meant && !isKin && !isKnownAbsent(config, matchers)) return undefined;
  const advice =
    "If it appears only after a failure, scrape again after one. If another exporter has it, add that scrape to `sample`.";
  return { at: selector, message: `the sample has no metric ${name}`, next: `${guess} ${advice}`.trim() };
}

/** It names our job, and asks for a label that the target isn't known to have. */
function upFlaw({ matchers }: Selector, target: Labels): Flaw | undefined {
  const matcher = matchers.find(
    (one) => !["__name__", "instance", ...Object.keys(target)].includes(one.name) && !one.test(""),
  );
  if (!matcher || !namesOurJob(target, matchers)) return undefined;
  return {
    at: matcher,
    message: `the target has no label "${matcher.name}", so in the drills ${formatMatcher(matcher)} matches nothing`,
    next: "If Prometheus adds it, put it under `target` in firedrill.yaml.",
  };
}

function targetFlaw({ name, matchers }: Selector, target: Labels): Flaw | undefined {
  const matcher = matchers.find(
    (one) => one.name !== "instance" && Object.hasOwn(target, one.name) && !one.test(target[one.name]!),
  );
  if (!matcher || matcher.op.startsWith("!")) return undefined;
  const ours = target[matcher.name]!;
  // job="billing" for billing-mcp is a slip, but job="billing-mcp-db" is a neighbour.
  const isMeant = isSlip(matcher.value, ours) || (name !== "up" && ours.includes(matcher.value));
  const isUnset = matcher.name === "job" && ours === "mcp-server" && name !== "up";
  if (!isMeant && !isUnset) return undefined;
  return {
    at: matcher,
    message: `${formatMatcher(matcher)} doesn't select the server's ${name}, whose ${matcher.name} is "${ours}"`,
    next: "Correct the rule, or `target` in firedrill.yaml.",
  };
}
