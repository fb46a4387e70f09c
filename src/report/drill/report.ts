import { SECOND } from "../../base/duration.js";
import { roughly } from "../../base/words.js";
import type { Judgement } from "../../check/judge/judge.js";
import { statusChart } from "../../check/result/chart.js";
import type { RuleResult } from "../../check/result/summary.js";
import type { DrillOutcome } from "../../real/drill/drill.js";
import type { Preflight } from "../../real/drill/preflight.js";
import type { Scenario } from "../../setup/scenario/library.js";
import { withSource } from "../explain/source.js";
import type { Report, ScenarioResult } from "../result.js";
import { scenarioResult } from "../result.js";
import { describeCaveat } from "../words/caveats.js";
import { checkMessage } from "../words/checks.js";
import { explainDrill } from "./explain.js";

/** Seconds: from the fault's start to the alert and to its message, and from the fault's end to the alert's. */
type Times = Record<"detect" | "notify" | "resolve", number | null>;

export interface DrillReport extends Report {
  scenarios: (ScenarioResult & { timeTo: Times })[];
}

const UNOBSERVED: Times = { detect: null, notify: null, resolve: null };

export function drillReport(outcome: DrillOutcome): DrillReport {
  if ("obstacles" in outcome) return notStarted(outcome.scenario, outcome.obstacles, outcome.protocol);
  const { judgement, preflight, evidence, notes } = outcome;
  const unmet = judgement.checks.filter(({ status }) => status === "fail" || status === "unknown");
  const explanations = unmet.map((check) => {
    const found = explainDrill(check, judgement, preflight, evidence);
    const here =
      check.place && check.status === "fail" ? [withSource({ ...check.place, message: "expected here" }, [])] : [];
    return [check, { details: found.length > 0 ? found : here }] as const;
  });
  const timeTo = timesIn(judgement);
  const times = Object.entries(timeTo).map(([step, s]) => `${step} ${s === null ? "unknown" : roughly(s * SECOND)}`);
  const untested = judgement.checks.filter(({ status }) => status === "untested");
  return {
    status: judgement.status,
    findings: [],
    changes: [],
    open: [],
    notes: [
      ...(judgement.checks.some(({ expectation }) => expectation?.kind === "told")
        ? [`Time to ${times.join(", to ")}.`]
        : []),
      ...chainNotes(preflight),
      ...untested.map((check) => `${check.expected} was not tested: ${checkMessage(check, judgement.record)}.`),
      ...notes,
    ],
    scenarios: [
      {
        ...scenarioResult(judgement, new Map(explanations)),
        timeTo,
        chart: statusChart(evidence, judgement.record.plan),
      },
    ],
    rules: ruleStates(preflight, judgement),
  };
}

function chainNotes({ options: { upTo } }: Preflight): string[] {
  if (upTo === "rule") return ["Routes and owners were not tested: the chain ended at the rule."];
  if (upTo === "receiver") return [];
  return [`Delivery was not tested: ${describeCaveat({ kind: "due_is_enough" })}.`];
}

/** Of the alert that decided the first expectation of someone being told. */
function timesIn({ checks, record, alerts }: Judgement): Times {
  const { start, plan } = record;
  const check = checks.find(({ expectation }) => expectation?.kind === "told");
  const [deciding] = check?.alerts ?? [];
  const alert = alerts.find(
    ({ interval }) => interval.rule === deciding?.rule && interval.firedAt === deciding.firedAt,
  );
  if (!alert || alert.alsoFired) return UNOBSERVED;
  const seconds = (at: number | undefined, from: number): number | null =>
    at === undefined ? null : (at - start - from) / SECOND;
  return {
    detect: seconds(alert.interval.firedAt, plan.onset),
    notify: seconds(
      alert.sent.find(({ receiver, isInferred }) => !isInferred && receiver === (check!.receiver ?? receiver))?.at,
      plan.onset,
    ),
    resolve: seconds(alert.interval.endedAt, plan.lifted ?? plan.onset),
  };
}

function ruleStates({ rules }: Preflight, { alerts }: Judgement): RuleResult[] {
  return rules.flatMap(({ type, name, inScope }, index): RuleResult[] => {
    const fired = alerts.find(({ interval }) => interval.rule === index);
    const state = !inScope ? "out_of_scope" : !fired ? "idle" : fired.alsoFired ? "noisy" : "exercised";
    return type === "alerting" ? [{ alert: name, state }] : [];
  });
}

/** For a drill that injected nothing. */
function notStarted({ name, file, value }: Scenario, reasons: string[], protocol: string): DrillReport {
  const result: DrillReport["scenarios"][number] = {
    ...{ name, protocol, file, about: value.about, control: false, onset: 0, duration: 0 },
    status: "unknown",
    statuses: { live: null, ready: null, contract_ok: null, synthetic_ok: null },
    ...{ outcomes: [], alerts: [], notifications: [], timeTo: UNOBSERVED },
    expectations: reasons.map((message) => ({ expected: "drill starts", status: "unknown", message, details: [] })),
  };
  return {
    status: "unknown",
    findings: [],
    changes: [],
    open: [],
    notes: ["No fault was injected."],
    scenarios: [result],
    rules: [],
  };
}
