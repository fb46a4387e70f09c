// What a run comes to, in figures and without words. Times are seconds.

import { SECOND } from "../../base/duration.js";
import type { Place } from "../../base/problem.js";
import type { Verdict } from "../../mcp/catalog/verdict.js";
import type { Statuses } from "../../mcp/probe/check.js";
import type { Outcome } from "../../mcp/protocol/outcome.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Owner, Urgency } from "../../setup/scenario/plan.js";
import { caveatOnTheWay } from "../judge/caveat.js";
import type { Cause, CheckResult, Link, Status } from "../judge/check-result.js";
import type { Judgement } from "../judge/judge.js";

export interface CheckSummary extends Pick<CheckResult, "expected" | "status" | "wouldBe" | "place" | "receiver"> {
  brokenLink?: Link;
  cause?: Cause;
  /** Where someone must be told: who, and the time allowed. */
  told?: { urgency: Urgency; owner: Owner; within: number };
  alert?: string;
  after?: number;
}

interface AlertResult {
  name: string;
  labels: Labels;
  annotations: Labels;
  urgency?: Urgency;
  /** False if its rule also fires without the fault. */
  caused: boolean;
  pendingAt: number;
  firedAt: number;
  resolvedAt?: number;
}

export interface RunSummary {
  /** The scenario's. In a config with `servers` it is `SERVER/SCENARIO`, and the next two have its parts. */
  name: string;
  server?: string;
  scenario?: string;
  protocol: string;
  status: Status;
  brokenLink?: Link;
  verdict?: Verdict;
  statuses: Statuses;
  outcomes: Outcome[];
  alerts: AlertResult[];
  notifications: {
    receiver: string;
    alert: string;
    status: "firing" | "resolved";
    at: number;
    delivered: boolean;
    text?: Record<string, string>;
  }[];
  expectations: CheckSummary[];
  about: string;
  control: boolean;
  file: string;
  onset: number;
  lifted?: number;
  duration: number;
  /** The time of the week of this result, where that matters. */
  period?: string;
  /** How long the server had been up at the start, where a short time gave a worse result than a long one. */
  uptime?: number;
  /** The scenario that a second server went through meanwhile. */
  beside?: string;
}

export type RuleState = "exercised" | "idle" | "noisy" | "out_of_scope";

export interface RuleResult extends Partial<Place> {
  alert: string;
  state: RuleState;
}

export function summarizeRun({ record, status, brokenLink, checks, alerts }: Judgement): RunSummary {
  const { plan, seen, start, timeline } = record;
  const since = (at: number): number => (at - start) / SECOND;
  const shown = new Set<unknown>(alerts.map(({ interval: alert }) => alert));
  return {
    name: plan.name,
    ...(plan.server && { name: `${plan.server.name}/${plan.name}`, server: plan.server.name, scenario: plan.name }),
    protocol: plan.protocol,
    status,
    brokenLink,
    verdict: seen.verdict,
    statuses: seen.statuses,
    outcomes: seen.outcomes,
    alerts: alerts.map(({ interval: alert, urgency, alsoFired }) => ({
      name: alert.name,
      labels: alert.labels,
      annotations: alert.annotations,
      urgency,
      caused: !alsoFired,
      pendingAt: since(alert.pendingAt),
      firedAt: since(alert.firedAt),
      resolvedAt: alert.endedAt === undefined ? undefined : since(alert.endedAt),
    })),
    notifications: timeline.notifications
      .filter(({ alertIndex, isInferred }) => !isInferred && shown.has(timeline.alerts[alertIndex]))
      .filter(
        ({ alertIndex, receiver }) =>
          !caveatOnTheWay(record.caveats, "broken", timeline.alerts[alertIndex]!.rule, receiver),
      )
      .map(({ receiver, alertIndex, status, at, delivered, text }) => ({
        receiver,
        alert: timeline.alerts[alertIndex]!.name,
        status,
        at: since(at),
        delivered,
        text,
      })),
    expectations: checks.map(summarizeCheck),
    about: plan.about,
    control: plan.control,
    file: plan.file,
    onset: plan.onset / SECOND,
    lifted: inSeconds(plan.lifted),
    duration: plan.duration / SECOND,
    period: record.period,
    uptime: inSeconds(record.uptime),
    beside: plan.neighbour?.scenario,
  };
}

export function summarizeCheck(check: CheckResult): CheckSummary {
  const { expected, status, wouldBe, brokenLink, cause, place, receiver, expectation, alerts, after } = check;
  const told =
    expectation?.kind === "told"
      ? { urgency: expectation.urgency, owner: expectation.owner, within: expectation.within / SECOND }
      : undefined;
  const alert = alerts?.[0]?.name;
  return { expected, status, wouldBe, brokenLink, cause, place, told, alert, receiver, after: inSeconds(after) };
}

function inSeconds(ms: number | undefined): number | undefined {
  return ms === undefined ? undefined : ms / SECOND;
}
