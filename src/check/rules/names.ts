import { UP } from "../../model/metrics/family.js";
import { isKnownAbsent, namesOurJob, shapesNamed } from "../../model/metrics/scope.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import { formatMatcher } from "../../prometheus/promql/matchers.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import { namesIn } from "../../prometheus/scrape/exposition.js";
import type { Config } from "../../setup/config/config.js";
import type { ExprProblem } from "./problem.js";
import type { Typo } from "./typos.js";
import { nearestRecorded, possibleTypos } from "./typos.js";

const prefix = (name: string): string => name.split("_")[0]!;

/** For a selector that reads nothing of ours. Most are about other things, so it takes a sign that one was meant for us. */
export function nameProblem(selector: Selector, ruleSet: RuleSet, config: Config): ExprProblem | undefined {
  const { name, matchers } = selector;
  if (name === undefined || name.startsWith("ALERTS")) return undefined;
  const { sample, target, families } = config.metrics;
  const typos = possibleTypos(selector, config.metrics);
  const [named] = shapesNamed(config, matchers);
  if (named)
    return (
      targetProblem(selector, named.target, typos) ?? (named.family === UP ? upProblem(selector, target) : undefined)
    );
  const isElsewhere = matchers.some((one) => Object.hasOwn(target, one.name) && !one.test(target[one.name]!));
  if (isElsewhere || (sample && namesIn(sample).has(name))) return undefined;

  const recorded = name.includes(":") ? nearestRecorded(name, ruleSet) : undefined;
  if (recorded)
    return recorded === name ? undefined : { kind: "not_recorded", at: selector, metric: name, meant: recorded };
  const meant = typos.find(({ meant }) => meant.name === "__name__")?.meant.value;
  if (meant === name) return undefined;
  // Every web service has http_ metrics.
  const isKin = (): boolean =>
    /(^|_)mcp_/.test(name) || (prefix(name) !== "http" && families.some((one) => prefix(one.name) === prefix(name)));
  const isMissing = sample && !name.includes(":") && (isKin() || isKnownAbsent(config, matchers));
  return meant || isMissing ? { kind: "no_such_metric", at: selector, metric: name, meant } : undefined;
}

/** It names our job, and asks for a label that the target isn't known to have. */
function upProblem({ matchers }: Selector, target: Labels): ExprProblem | undefined {
  const matcher = matchers.find(
    (one) => !["__name__", "instance", ...Object.keys(target)].includes(one.name) && !one.test(""),
  );
  if (!matcher || !namesOurJob(target, matchers)) return undefined;
  return { kind: "no_target_label", at: matcher, matcher: formatMatcher(matcher), label: matcher.name };
}

function targetProblem({ name, matchers }: Selector, target: Labels, typos: Typo[]): ExprProblem | undefined {
  const matcher = matchers.find(
    (one) => one.name !== "instance" && Object.hasOwn(target, one.name) && !one.test(target[one.name]!),
  );
  if (!matcher || matcher.op.startsWith("!")) return undefined;
  const ours = target[matcher.name]!;
  const isTypo = typos.some((typo) => typo.matcher === matcher && typo.meant.value === ours);
  // job="billing" may be meant for billing-mcp, but job="billing-mcp-db" is a neighbour. And every job has `up`.
  const isLikely = ours.includes(matcher.value) || (matcher.name === "job" && ours === "mcp-server");
  if (!isTypo && (name === "up" || !isLikely)) return undefined;
  return {
    kind: "other_target",
    at: matcher,
    metric: name!,
    matcher: formatMatcher(matcher),
    label: matcher.name,
    ours,
  };
}
