// What a series that we can't make could do to a rule.

import type { Expr, Selector } from "../../prometheus/promql/ast.js";
import { children } from "../../prometheus/promql/ast.js";
import { findSelectors } from "../../prometheus/promql/reads.js";
import { findProducers } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { RuleInput } from "./input.js";
import { isAbsentCall } from "./selectors.js";

/** A fault may move it, or it may exist, in ways that we know nothing of. */
export const isUnknown = ({ kind }: RuleInput): boolean => ["foreign", "unmodelled", "undeclared"].includes(kind);

const isUnmade = ({ kind }: RuleInput): boolean => kind === "foreign" || kind === "unmodelled";

/** Visits an alert's expression, and those of the recording rules that it reads. `path` leads from the alert to one. */
type Search = (expr: Expr, path: Rule[]) => RuleInput | undefined;

function inSelector(
  selector: Selector,
  path: Rule[],
  inputs: RuleInput[],
  ruleSet: RuleSet,
  search: Search,
): RuleInput | undefined {
  const producers = findProducers(ruleSet, selector).filter((rule) => !path.includes(rule));
  const own = inputs.find((input) => input.selector === selector);
  return own ?? producers.map((rule) => search(rule.expr, [...path, rule])).find(Boolean);
}

/**
 * One of `inputs` with whose series the alert could have given more than it did. With `onlyJoined`, not one that
 * could fire it alone.
 */
export function inputThatCouldFire(
  alert: Rule,
  inputs: RuleInput[],
  ruleSet: RuleSet,
  hasResult: (expr: Expr, rule: Rule) => boolean,
  onlyJoined = false,
): RuleInput | undefined {
  const joined = new Set<RuleInput>();
  const search: Search = (expr, path) => {
    if (expr.kind === "selector") return inSelector(expr, path, inputs, ruleSet, search);
    // More series can only take results away from these.
    if (isAbsentCall(expr)) return undefined;
    if (expr.kind === "binary" && expr.op === "unless") return search(expr.left, path);
    const sides = children(expr);
    const found = sides.map((side) => search(side, path));
    const input = found.find(Boolean);
    if (!input || expr.kind !== "binary" || expr.op === "or") return input;
    // A guard that the sample shows to be shut is no unknown.
    if (expr.op === "and" && !found[0] && input.kind === "undeclared") return undefined;
    if (!sides.every((side, i) => found[i] || hasResult(side, path.at(-1)!))) return undefined;
    if (sides.some((side, i) => !found[i] && findSelectors(side).length > 0)) joined.add(input);
    return input;
  };
  const input = search(alert.expr, [alert]);
  return onlyJoined && input && !joined.has(input) ? undefined : input;
}

/** An input that we make no series of, and with whose series the alert might not have fired. */
export function inputThatCouldSuppress(alert: Rule, inputs: RuleInput[], ruleSet: RuleSet): RuleInput | undefined {
  return suppressor(alert, alert.expr, inputs.filter(isUnmade), ruleSet);
}

/** An input that is known to have no series, and for want of which the alert may fire whatever the others hold. */
export function inputWhoseLackFires(
  alert: Rule,
  inputs: RuleInput[],
  ruleSet: RuleSet,
  hasNoSeries: (input: RuleInput) => boolean,
): RuleInput | undefined {
  if (!suppressor(alert, alert.expr, inputs, ruleSet)) return undefined;
  const lacking = inputs.filter(hasNoSeries);
  const others = inputs.filter((input) => !lacking.includes(input));
  const branches = (expr: Expr): Expr[] =>
    expr.kind === "binary" && expr.op === "or" ? [expr, ...children(expr).flatMap(branches)] : [expr];
  return branches(alert.expr)
    .filter((branch) => !suppressor(alert, branch, others, ruleSet))
    .map((branch) => suppressor(alert, branch, lacking, ruleSet))
    .find(Boolean);
}

function suppressor(alert: Rule, part: Expr, unmade: RuleInput[], ruleSet: RuleSet): RuleInput | undefined {
  const anywhere: Search = (expr, path) =>
    expr.kind === "selector"
      ? inSelector(expr, path, unmade, ruleSet, anywhere)
      : children(expr)
          .map((child) => anywhere(child, path))
          .find(Boolean);
  const search: Search = (expr, path) => {
    if (expr.kind === "selector") return inSelector(expr, path, [], ruleSet, search);
    if (isAbsentCall(expr)) return anywhere(expr, path);
    if (expr.kind === "binary" && expr.op === "unless") return anywhere(expr.right, path) ?? search(expr.left, path);
    // `x or vector(0)` takes the constant for want of x.
    if (expr.kind === "binary" && expr.op === "or" && findSelectors(expr.right).length === 0)
      return anywhere(expr.left, path);
    return children(expr)
      .map((child) => search(child, path))
      .find(Boolean);
  };
  return unmade.length > 0 ? search(part, [alert]) : undefined;
}
