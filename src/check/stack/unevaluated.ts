// A rule that we can't evaluate matters only if it reads our target's series.
import type { Selector } from "../../prometheus/promql/ast.js";
import { findProducers } from "../../prometheus/rules/dependencies.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import { classifySelector } from "../rules/scope.js";
import { type StackContext, stackProblem } from "./problem.js";

export function unevaluatedProblems(context: StackContext): StackProblem[] {
  const { ruleSet, scope, config } = context;
  const isOurs = (selector: Selector): boolean =>
    classifySelector(selector, config).kind !== "foreign" ||
    findProducers(ruleSet, selector).some(({ index }) => !scope.outOfScope.has(index));
  return ruleSet.groups
    .flatMap((group) => group.unevaluated)
    .filter(({ selectors }) => selectors.some(isOurs))
    .flatMap(({ name, reason }) =>
      stackProblem(context, {
        link: "rule",
        mayAlert: true,
        place: { ...reason, file: reason.file! },
        message: `${name} reads the server's metrics, and can't be evaluated here (${reason.message})`,
        next: "Rewrite it in the PromQL of Prometheus 3.5.",
        unless: { vouch: name, when: "To test the other rules without it" },
      }),
    );
}
