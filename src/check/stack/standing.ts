// An alert on a series that nothing scrapes never stops firing, and inhibits like any other.
import type { Matcher } from "../../prometheus/promql/matchers.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import { type StackContext, stackProblem } from "./problem.js";

/** `target` has labels that the alert is taken to keep from its series. */
export function mayMatchAlert(matchers: readonly Matcher[], { name, labels }: Rule, target: Labels = {}): boolean {
  const known: Labels = { ...target, ...labels, alertname: name };
  return matchers.every(({ name, test }) => !(name in known) || /\{\{/.test(known[name]!) || test(known[name]!));
}

export function mayInhibit(rule: Rule, { inhibitions }: RoutingConfig): boolean {
  return inhibitions.some(({ source }) => mayMatchAlert(source, rule));
}

/** These hold no pass back. They say why such an alert is firing in the runs that it spoils. */
export function standingAlertProblems(context: StackContext, routing: RoutingConfig): StackProblem[] {
  return [...context.scope.standing]
    .filter(([alert, { kind }]) => kind !== "absent" && mayInhibit(alert, routing))
    .flatMap(([alert, { rule, selector }]) => {
      const job = selector.matchers.find(({ name, op }) => name === "job" && op === "=")?.value;
      return stackProblem(context, {
        link: "route",
        rules: [alert.index],
        place: rule.node.at("expr").placeIn(selector.from, selector.to),
        message: `no job gives this series, so ${alert.name} may fire for ever, and inhibit other alerts`,
        next: "Add the job, or remove the rule.",
        unless: { vouch: job ?? selector.name!, when: "If the series arrives another way" },
      });
    });
}
