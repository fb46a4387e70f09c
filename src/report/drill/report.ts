import { SECOND } from "../../base/duration.js";
import { roughly } from "../../base/words.js";
import { worstStatus } from "../../check/judge/check-result.js";
import type { Judgement } from "../../check/judge/judge.js";
import { statusChart } from "../../check/result/chart.js";
import type { RuleResult } from "../../check/result/summary.js";
import type { Drilled, DrillOutcome, NotStarted } from "../../real/drill/drill.js";
import type { Preflight } from "../../real/drill/preflight.js";
import { withSource } from "../explain/source.js";
import type { Report, ScenarioResult } from "../result.js";
import { scenarioResult } from "../result.js";
import { describeCaveat } from "../words/caveats.js";
import { checkMessage } from "../words/checks.js";
import { explainDrill } from "./explain.js";
import { type Predicted, predicted, predictionNotes } from "./prediction.js";

/** Seconds: from the fault's start to the alert and to its message, and from the fault's end to the alert's. */
type Times = Record<"detect" | "notify" | "resolve", number | null>;

type DrillResult = ScenarioResult & { timeTo: Times; predicted?: Predicted | undefined };

export interface DrillReport extends Report {
  scenarios: DrillResult[];
}

const UNOBSERVED: Times = { detect: null, notify: null, resolve: null };

export function drillReport({ results, notes }: DrillOutcome): DrillReport {
  const drilled = results.filter((result) => "judgement" in result);
  const scenarios = results.map((result) => ("judgement" in result ? drillResult(result) : notStarted(result)));
  const named = (one: Drilled): string[] =>
    scenarioNotes(one).map((note) => (results.length > 1 ? `${one.preflight.drillPlan.plan.name}: ${note}` : note));
  return {
    status: worstStatus(scenarios.map(({ status }) => status)),
    findings: [],
    changes: [],
    open: [],
    notes: [
      ...drilled.flatMap(named),
      ...(drilled[0] ? chainNotes(drilled[0].preflight) : ["No fault was injected."]),
      ...notes,
    ],
    scenarios,
    rules: ruleStates(drilled),
  };
}

function drillResult(drilled: Drilled): DrillResult {
  const { judgement, preflight, evidence } = drilled;
  const unmet = judgement.checks.filter(({ status }) => status === "fail" || status === "unknown");
  const explanations = unmet.map((check) => {
    const found = explainDrill(check, judgement, preflight, evidence);
    const here =
      check.place && check.status === "fail" ? [withSource({ ...check.place, message: "expected here" }, [])] : [];
    return [check, { details: found.length > 0 ? found : here }] as const;
  });
  return {
    ...scenarioResult(judgement, new Map(explanations)),
    timeTo: timesIn(judgement),
    predicted: predicted(drilled),
    chart: statusChart(evidence, judgement.record.plan),
  };
}

function scenarioNotes(drilled: Drilled): string[] {
  const { checks, record } = drilled.judgement;
  const times = Object.entries(timesIn(drilled.judgement)).flatMap(([step, s]) =>
    s === null ? [] : `${step} ${roughly(s * SECOND)}`,
  );
  const untested = checks.filter(({ status }) => status === "untested");
  return [
    ...(times.length > 0 ? [`Time to ${times.join(", to ")}.`] : []),
    ...predictionNotes(drilled),
    ...untested.map((check) => `${check.expected} was not tested: ${checkMessage(check, record)}.`),
  ];
}

function chainNotes({ options: { upTo } }: Preflight): string[] {
  if (upTo === "rule") return ["Routes and owners were not tested: the drill checks only that the rule fires."];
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

function ruleStates(drilled: Drilled[]): RuleResult[] {
  return (drilled[0]?.preflight.rules ?? []).flatMap(({ type, name }, index): RuleResult[] => {
    const inScope = drilled.some(({ preflight }) => preflight.rules[index]!.inScope);
    const fired = drilled.flatMap(({ judgement }) =>
      judgement.alerts.filter(({ interval }) => interval.rule === index),
    );
    const state = !inScope ? "out_of_scope" : !fired[0] ? "idle" : fired[0].alsoFired ? "noisy" : "exercised";
    return type === "alerting" ? [{ alert: name, state }] : [];
  });
}

function notStarted({ scenario: { name, file, value }, obstacles, protocol }: NotStarted): DrillResult {
  return {
    ...{ name, protocol, file, about: value.about, control: false, onset: 0, duration: 0 },
    status: "unknown",
    statuses: { live: null, ready: null, contract_ok: null, synthetic_ok: null },
    ...{ outcomes: [], alerts: [], notifications: [], timeTo: UNOBSERVED },
    expectations: obstacles.map((message) => ({ expected: "drill starts", status: "unknown", message, details: [] })),
  };
}
