import { SECOND } from "../../base/duration.js";
import { chartOf } from "../../check/judge/chart.js";
import type { Judgement } from "../../check/judge/judge.js";
import { type Report, type RuleResult, resultOf, type ScenarioResult } from "../../check/judge/result.js";
import { roughly } from "../../check/judge/ruling.js";
import { withSource } from "../../check/run/explained.js";
import type { Scenario } from "../../setup/scenario/library.js";
import type { Evidence } from "./evidence.js";
import { explain } from "./explain.js";
import type { Survey } from "./survey.js";
import { verdictOn } from "./verdict.js";

/** Seconds: from the fault's start to the alert and to its message, and from the fault's end to the alert's. */
type Times = Record<"detect" | "notify" | "resolve", number | null>;

export interface DrillReport extends Report {
  scenarios: (ScenarioResult & { timeTo: Times })[];
}

const UNOBSERVED: Times = { detect: null, notify: null, resolve: null };

export function reportOn(survey: Survey, evidence: Evidence, notes: string[]): DrillReport {
  const judgement = verdictOn(survey, evidence);
  const unmet = judgement.rulings.filter(({ status }) => status === "fail" || status === "unknown");
  const explanations = unmet.map((ruling) => {
    const found = explain(ruling, judgement, survey, evidence);
    const here =
      ruling.place && ruling.status === "fail" ? [withSource({ ...ruling.place, message: "expected here" }, [])] : [];
    return [ruling, { details: found.length > 0 ? found : here }] as const;
  });
  const timeTo = timesIn(judgement);
  const times = Object.entries(timeTo).map(([step, s]) => `${step} ${s === null ? "unknown" : roughly(s * SECOND)}`);
  const untested = judgement.rulings.filter(({ status }) => status === "untested");
  return {
    status: judgement.status,
    findings: [],
    notes: [
      ...(judgement.rulings.some(({ expectation }) => expectation?.kind === "told")
        ? [`Time to ${times.join(", to ")}.`]
        : []),
      ...chainNotes(survey),
      ...untested.map(({ expected, message }) => `${expected} was not tested: ${message}.`),
      ...notes,
    ],
    scenarios: [
      { ...resultOf(judgement, new Map(explanations)), timeTo, chart: chartOf(evidence, judgement.trial.plan) },
    ],
    rules: ruleStates(survey, judgement),
  };
}

function chainNotes({ options: { upTo } }: Survey): string[] {
  if (upTo === "rule") return ["Routes and owners were not tested: the chain ended at the rule."];
  if (upTo === "receiver") return [];
  return ["Delivery was not tested: the chain ended at the route, when Alertmanager's timers made the message due."];
}

/** Of the alert that decided the first expectation of someone being told. */
function timesIn({ rulings, trial, alerts }: Judgement): Times {
  const { start, plan } = trial;
  const ruling = rulings.find(({ expectation }) => expectation?.kind === "told");
  const [deciding] = ruling?.episodes ?? [];
  const alert = alerts.find(({ episode }) => episode.rule === deciding?.rule && episode.firedAt === deciding.firedAt);
  if (!alert || alert.alsoFired) return UNOBSERVED;
  const seconds = (at: number | undefined, from: number): number | null =>
    at === undefined ? null : (at - start - from) / SECOND;
  return {
    detect: seconds(alert.episode.firedAt, plan.onset),
    notify: seconds(alert.sent.find(({ receiver }) => receiver === (ruling!.receiver ?? receiver))?.at, plan.onset),
    resolve: seconds(alert.episode.endedAt, plan.lifted ?? plan.onset),
  };
}

function ruleStates({ rules }: Survey, { alerts }: Judgement): RuleResult[] {
  return rules.flatMap(({ type, name, inScope }, index): RuleResult[] => {
    const fired = alerts.find(({ episode }) => episode.rule === index);
    const state = !inScope ? "out_of_scope" : !fired ? "idle" : fired.alsoFired ? "noisy" : "exercised";
    return type === "alerting" ? [{ alert: name, state }] : [];
  });
}

/** For a drill that injected nothing. */
export function notStarted({ name, file, value }: Scenario, reasons: string[], protocol = ""): DrillReport {
  const result: DrillReport["scenarios"][number] = {
    ...{ name, protocol, file, about: value.about, control: false, onset: 0, duration: 0 },
    status: "unknown",
    statuses: { live: null, ready: null, contract_ok: null, synthetic_ok: null },
    ...{ outcomes: [], alerts: [], notifications: [], timeTo: UNOBSERVED },
    expectations: reasons.map((message) => ({ expected: "drill starts", status: "unknown", message, details: [] })),
  };
  return { status: "unknown", findings: [], notes: ["No fault was injected."], scenarios: [result], rules: [] };
}
