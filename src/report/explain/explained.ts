import type { Cause, CheckResult } from "../../check/judge/check-result.js";
import { rulesFor } from "../../check/run/candidates.js";
import type { Monitoring } from "../../check/run/monitoring.js";
import { symptomOf, unusualKindsOf } from "../../check/run/symptom.js";
import type { JudgedRun } from "../../check/run/timing-search.js";
import { hidingDefaults } from "../../model/metrics/hidden.js";
import { fixedLabels } from "../../prometheus/rules/dependencies.js";
import type { Explained, ScenarioResult } from "../result.js";
import { scenarioResult } from "../result.js";
import { blindSpot } from "./blind-spot.js";
import { explainCheck } from "./checks.js";
import { explainDefault } from "./defaults.js";
import { isOtherOwners } from "./missed-alert.js";
import { withSource } from "./source.js";

/** The rules are what is missing. */
const GAPS: (Cause | undefined)[] = ["never", "unmeasured", "late", "uncaused", undefined];

/** The result of a run. Only what didn't pass costs any more work. */
export function explainedResult(
  { judgement, evaluation, shift, changed, recorded }: JudgedRun,
  { ruleSet, scope, routing, config }: Monitoring,
): ScenarioResult {
  const context = {
    ruleSet,
    scope,
    routing,
    policy: config,
    evaluation,
    shift,
    changed,
    symptom: () => symptomOf(recorded),
  };
  const explanations = new Map<CheckResult, Explained>();
  for (const check of judgement.checks) {
    const { status, cause, expectation, place } = check;
    if (status === "pass" || status === "untested") continue;
    const found = explainCheck(check, judgement, context);
    const details =
      found.length === 0 && place ? [{ ...place, message: expectation ? "expected here" : "declared here" }] : found;
    const explanation: Explained = { details: details.map((detail) => withSource(detail, ruleSet.sources)) };
    explanations.set(check, explanation);
    if (
      expectation?.kind !== "told" ||
      check.wouldBe === "pass" ||
      !GAPS.includes(cause) ||
      judgement.brokenLink === "wire"
    )
      continue;
    const read = rulesFor(expectation, ruleSet.rules, config)
      .filter((rule) => !isOtherOwners(fixedLabels(rule), expectation, context))
      .flatMap(({ index }) =>
        scope.inputs[index]!.flatMap(({ kind, families }) => (kind === "modelled" ? families : [])),
      );
    if (cause !== undefined) {
      const hiding = hidingDefaults(recorded.recording, unusualKindsOf(recorded), [...new Set(read)]);
      explanation.details.push(...hiding.map((one) => withSource(explainDefault(one, config), ruleSet.sources)));
    }
    if (cause !== "never" && cause !== "unmeasured") continue;
    const symptom = symptomOf(recorded);
    explanation.reason = blindSpot(symptom, recorded.recording.events, read, changed(), expectation.urgency);
  }
  return scenarioResult(judgement, explanations);
}
