import { formatDuration } from "../../base/duration.js";
import { shapesSelected } from "../../model/metrics/scope.js";
import { descendants, type Selector } from "../../prometheus/promql/ast.js";
import { producersOf } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import type { Flaw } from "./flaw.js";

const NEED_TWO_SAMPLES = [
  "rate",
  "irate",
  "increase",
  "delta",
  "idelta",
  "deriv",
  "predict_linear",
  "changes",
  "resets",
];

/** Windows that are too short to always hold two samples. */
export function windowFlaws(rule: Rule, ruleSet: RuleSet, config: Config): Flaw[] {
  return descendants(rule.expr).flatMap((call) => {
    const window = call.kind === "call" && NEED_TWO_SAMPLES.includes(call.name) ? call.args[0] : undefined;
    if (call.kind !== "call" || window?.kind !== "range") return [];
    const spacing = spacingOf(window.selector, ruleSet, config);
    if (!spacing || window.range >= 2 * spacing.interval) return [];
    const [range, interval, enough] = [window.range, spacing.interval, 4 * spacing.interval].map(formatDuration);
    const holds = window.range <= spacing.interval ? "never holds" : "only sometimes holds";
    return {
      at: window,
      message: `${call.name}() needs two samples, and a window of ${range} ${holds} two at the ${spacing.key} interval of ${interval}`,
      next: `Widen it to ${enough}. If your interval is shorter, set intervals.${spacing.key} in firedrill.yaml.`,
    };
  });
}

/** Another target's scrape interval is not ours to know. */
function spacingOf(
  selector: Selector,
  ruleSet: RuleSet,
  config: Config,
): { key: string; interval: number } | undefined {
  const producers = producersOf(ruleSet, selector);
  if (producers.length > 0) {
    const intervals = producers.map(({ group }) => group.interval || config.intervals.evaluation);
    return { key: "evaluation", interval: Math.min(...intervals) };
  }
  const isOurs = shapesSelected(config, selector.matchers).length > 0;
  return isOurs ? { key: "scrape", interval: config.intervals.scrape } : undefined;
}
