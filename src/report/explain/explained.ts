import { SECOND } from "../../base/duration.js";
import { listed, roughly } from "../../base/words.js";
import type { Cause, CheckResult } from "../../check/judge/check-result.js";
import { rulesFor } from "../../check/run/candidates.js";
import type { Monitoring } from "../../check/run/monitoring.js";
import type { FindRemedy, ReferenceCatch } from "../../check/run/remedy.js";
import { findSymptom } from "../../check/run/symptom.js";
import type { JudgedRun } from "../../check/run/timing-search.js";
import type { ExporterKind } from "../../model/metrics/family.js";
import { hidingDefaults } from "../../model/metrics/hidden.js";
import type { AlertExpectation } from "../../setup/scenario/plan.js";
import type { Explained, Remedy, ScenarioResult } from "../result.js";
import { scenarioResult } from "../result.js";
import { blindSpot } from "./blind-spot.js";
import { explainCheck } from "./checks.js";
import { explainDefault } from "./defaults.js";
import { withSource } from "./source.js";

/** The rules are what is missing. */
const GAPS: (Cause | undefined)[] = ["never", "unmeasured", "late", "uncaused", undefined];

const SOURCES: Record<ExporterKind, string> = {
  monitor: "`monitor`",
  server: "the server wrapper",
  agent: "the client wrapper",
  gateway: "the gateway's metrics",
};

/** The result of a run. Only what didn't pass costs any more work. */
export async function explainedResult(
  { judgement, evaluation, shift, changed, recorded }: JudgedRun,
  { ruleSet, scope, routing, config }: Monitoring,
  findRemedy?: FindRemedy,
): Promise<ScenarioResult> {
  const context = { ruleSet, scope, routing, policy: config, evaluation, shift, changed };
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
    const caught = await findRemedy?.(recorded, expectation);
    explanation.remedy = caught && describeRemedy(caught, expectation);
    const read = rulesFor(expectation, ruleSet.rules, config).flatMap(({ index }) =>
      scope.inputs[index]!.flatMap(({ kind, families }) => (kind === "modelled" ? families : [])),
    );
    if (cause !== undefined) {
      const hiding = hidingDefaults(recorded.recording, recorded.healthy, [...new Set(read)]);
      explanation.details.push(...hiding.map((one) => withSource(explainDefault(one, config), ruleSet.sources)));
    }
    if (cause !== "never" && cause !== "unmeasured") continue;
    const symptom = findSymptom(recorded.recording, recorded.healthy);
    explanation.reason = blindSpot(symptom, recorded.recording.events, read, changed, expectation.urgency);
  }
  return scenarioResult(judgement, explanations);
}

function describeRemedy({ alert, place, after, exporters }: ReferenceCatch, { urgency }: AlertExpectation): Remedy {
  const means = listed([...exporters.map((exporter) => SOURCES[exporter]), `the reference rule ${alert}`]);
  const message = `with ${means}, ${urgency === "page" ? "paged" : "a ticket"} in ${roughly(after)}`;
  return { message, alert, place, after: after / SECOND };
}
