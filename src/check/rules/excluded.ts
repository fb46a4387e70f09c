// A selector that names a metric of the server, and whose matcher on a target label leaves the server out.
import { UP } from "../../model/metrics/family.js";
import type { Scraping } from "../../model/metrics/metrics.js";
import { namesOurJob, shapesNamed } from "../../model/metrics/scope.js";
import { descendants, type Selector } from "../../prometheus/promql/ast.js";
import { formatMatcher } from "../../prometheus/promql/matchers.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";

export interface Exclusion {
  matcher: Selector["matchers"][number];
  /** What the server has for that label. */
  ours: string;
}

/** Undefined if the rule seems to mean another target's series. `own` are its selectors that do read the server. */
export function exclusionIn(
  selector: Selector,
  rule: Rule,
  own: Selector[],
  scraping: Scraping,
): Exclusion | undefined {
  const { matchers } = selector;
  const shape = shapesNamed(scraping, matchers).find(({ isModelled }) => isModelled);
  if (!shape || selector.name === undefined) return undefined;
  const { target, family } = shape;
  const isOnTarget = ({ name }: Exclusion["matcher"]): boolean => name !== "instance" && Object.hasOwn(target, name);
  const matcher = matchers.find((one) => isOnTarget(one) && !one.test(target[one.name]!));
  if (!matcher) return undefined;
  const exclusion = { matcher, ours: target[matcher.name]! };
  const namesOtherJob = matcher.name === "job" && !matcher.op.startsWith("!");
  // Every job has `up`.
  if (family === UP && (namesOtherJob || (matcher.name !== "job" && !namesOurJob(target, matchers)))) return undefined;
  if (scraping.metrics.isUnscraped?.(matchers)) return exclusion;

  const rest = (one: Selector): string =>
    one.matchers
      .filter((part) => !isOnTarget(part))
      .map(formatMatcher)
      .sort()
      .join();
  // As when a canary is held to the rest.
  const isCompared = own.some((one) => rest(one) === rest(selector));
  const isGuard = descendants(rule.expr).some((part) => part.kind === "binary" && ["and", "or"].includes(part.op));
  return isCompared || (namesOtherJob && isGuard && own.length > 0) ? undefined : exclusion;
}
