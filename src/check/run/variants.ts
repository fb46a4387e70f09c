// One result from those of a config's variants.

import { differingNames, formatLabels, keepLabels, labelValue, quote } from "../../prometheus/promql/labels.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { Variant } from "../../setup/config/variants.js";
import type { Caveat } from "../judge/caveat.js";
import { type CheckResult, counterpart, undecided } from "../judge/check-result.js";
import { conclude, type Judgement } from "../judge/judge.js";
import { worstJudgement } from "../judge/worst.js";
import { guessedEverything } from "./config-caveats.js";

/** Where they disagree, the files don't tell which one is meant. `judgements` has one for each variant. */
export function acrossVariants(variants: Variant[], judgements: Judgement[]): Judgement {
  const settled = (check: CheckResult, own: Variant): CheckResult => {
    if (check.status !== "fail" && check.status !== "unknown") return check;
    const same = judgements.map((judgement) => counterpart(check, judgement));
    const index = same.findIndex((one) => one?.status === "pass");
    if (index < 0) return (check.status === "fail" && same.find((one) => one?.wouldBe === "pass")) || check;
    const [other, met] = [variants[index]!, same[index]!];
    // Whichever Alertmanager tells someone, they are told.
    if (runOneConfig(own, other)) return check.expectation?.kind === "told" ? met : check;
    if (check.status === "unknown") return check;
    const message = `that holds for ${titleOf(other, own)}, and not for ${titleOf(own, other)}`;
    return undecided(met, [{ about: "alert", reason: { kind: "stack", problem: choice(own, other, message) } }]);
  };
  return worstJudgement(
    judgements.map((one, i) =>
      conclude(
        one,
        one.checks.map((check) => settled(check, variants[i]!)),
      ),
    ),
  );
}

/** For a backend that tries only the first. */
export function untriedVariantCaveats([first, second]: Variant[]): Caveat[] {
  if (!first || !second) return [];
  const message = `only ${titleOf(first, second)} was tried, and not ${titleOf(second, first)}`;
  return guessedEverything({ kind: "stack", problem: choice(second, first, message) });
}

function runOneConfig(a: Variant, b: Variant): boolean {
  if (a.kind !== "alertmanager" || b.kind !== "alertmanager") return false;
  return a.name === b.name || [a, b].every(({ name, config }) => config.stack.vouched.includes(name));
}

function differingLabels(a: Variant, b: Variant): string[] {
  return differingNames(a.config.metrics.target, b.config.metrics.target);
}

function titleOf(variant: Variant, beside: Variant): string {
  if (variant.kind === "alertmanager") return `the Alertmanager ${variant.name}`;
  return `the target ${formatLabels(keepLabels(variant.labels, differingLabels(variant, beside)))}`;
}

function choice(variant: Variant, beside: Variant, message: string): StackProblem {
  const { place } = variant;
  if (variant.kind === "alertmanager") {
    const next = `Name each one that runs your Alertmanager config under \`prometheus\` in firedrill.yaml, as in "vouch: [${variant.name}]".`;
    return { link: "route", isCertain: false, problem: { ...place, message, next } };
  }
  const labels = differingLabels(variant, beside).map((name) => `${name}: ${quote(labelValue(variant.labels, name))}`);
  const next = `Give the labels of the one to test in firedrill.yaml, as in \`target: { ${labels.join(", ")} }\`.`;
  return { link: "evidence", isCertain: false, problem: { ...place, message, next } };
}
