// Every target has `up`, and most have `process_*`. A rule that doesn't say whose it means reads the others' too.

import { UP } from "../../model/metrics/family.js";
import { jobName } from "../../prometheus/config/file.js";
import { readJob } from "../../prometheus/config/job.js";
import { MONITORS, ofKind } from "../../prometheus/config/operator.js";
import { knownLabels, withoutInternalLabels } from "../../prometheus/config/targets.js";
import { children, descendants, type Expr, type Selector } from "../../prometheus/promql/ast.js";
import { dropLabels } from "../../prometheus/promql/labels.js";
import { matchesAll } from "../../prometheus/promql/matchers.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import { fitsTarget } from "../../setup/config/prometheus.js";
import type { RuleInput } from "../rules/input.js";
import { isAbsentCall } from "../rules/selectors.js";
import { type StackContext, stackProblem } from "./problem.js";

const COMMON = /^(up|(process|go|nodejs|python|jvm)_.*)$/;

export function otherTargetProblems(context: StackContext): StackProblem[] {
  const { scope } = context;
  const exposed = scope.alerts.flatMap(({ index }) =>
    scope.inputs[index]!.filter(isMaskable).map((input) => ({ index, input })),
  );
  const others = exposed.length > 0 ? otherTargets(context) : [];
  return exposed.flatMap(({ index, input: { rule, selector } }) => {
    const other = others.find((labels) => matchesAll(selector.matchers, { ...labels, __name__: selector.name! }));
    if (!other) return [];
    const isOfOurJob = other.job === context.config.metrics.target.job;
    return stackProblem(context, {
      link: "rule",
      rules: [index],
      place: rule.node.at("expr").placeIn(selector.from, selector.to),
      message: `this may also read ${isOfOurJob ? other.instance : `the job "${other.job}"`}, whose series would hide the server's outage`,
      next: `Select the server's ${isOfOurJob ? "own labels" : "job"}.`,
      unless: { vouch: "other_jobs", when: "If no other job has such series" },
    });
  });
}

function otherTargets({ file, job, monitor, objects, config }: StackContext): Labels[] {
  if (!job) return [];
  if (!file) {
    const monitors = ofKind(objects, MONITORS).filter((one) => one !== monitor);
    return monitors.map(({ name = "" }) => ({ job: name }));
  }
  // To name an instance is not to say that the job's others are other servers.
  const stack = { ...config.stack, target: dropLabels(config.stack.target, ["instance"]) };
  const listed = job.targets.kept.map(withoutInternalLabels);
  const isOurs = (labels: Labels): boolean => fitsTarget(labels, stack);
  const ofOurJob = listed.some(isOurs) ? listed.filter((labels) => !isOurs(labels)) : [];
  return file.jobs
    .filter((node) => jobName(node) !== job.name)
    .map((node) => readJob(node, file, config.major))
    .flatMap(({ name, targets }) =>
      knownLabels(targets).map((one): Labels => ({ job: name, ...withoutInternalLabels(one) })),
    )
    .filter((labels) => labels.job !== config.metrics.target.job)
    .concat(ofOurJob);
}

/** Whether a healthy series of another target would keep the rule from seeing that ours is down or gone. */
function isMaskable({ rule, selector, kind, families }: RuleInput): boolean {
  if (kind === "foreign" || !COMMON.test(selector.name ?? "")) return false;
  for (const part of pathTo(selector, rule.expr).reverse()) {
    if (isAbsentCall(part)) return true;
    if (keepsOnlyTheLow(part)) return false;
    if (part.kind !== "aggregation" || part.op === "min" || !families.includes(UP)) continue;
    const { keep, names } = part.grouping;
    if (keep ? names.length === 0 : names.includes("job")) return true;
  }
  return false;
}

function pathTo(selector: Selector, expr: Expr): Expr[] {
  const child = children(expr).find((one) => descendants(one).includes(selector));
  return child ? [expr, ...pathTo(selector, child)] : [];
}

/** As `up == 0` does. */
function keepsOnlyTheLow(expr: Expr): boolean {
  if (expr.kind !== "binary" || expr.right.kind !== "number") return false;
  return ["<", "<="].includes(expr.op) || expr.op === (expr.right.value === 0 ? "==" : "!=");
}
