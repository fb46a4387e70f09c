// What a run comes to: the `--json` document, and all that any report reads. Times are seconds.

import { SECOND } from "../../base/duration.js";
import type { Place, Problem } from "../../base/problem.js";
import type { Verdict } from "../../mcp/catalog/verdict.js";
import type { Statuses } from "../../mcp/probe/check.js";
import type { Outcome } from "../../mcp/protocol/outcome.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Owner, Urgency } from "../../setup/scenario/plan.js";
import type { Chart } from "./chart.js";
import type { Judgement } from "./judge.js";
import { type Cause, LINKS, type Link, type Ruling, type Status, worstStatus } from "./ruling.js";
import { reportRuling } from "./secrets.js";

/** A remark on a spot in a user's file. `source` is the text of that line. */
export interface Detail extends Problem {
  source?: string;
}

/** What the reference monitoring did with the same recording. */
export interface Remedy {
  message: string;
  alert: string;
  place: Place;
  after: number;
}

export interface ExpectationResult extends Pick<Ruling, "expected" | "status" | "message" | "place" | "receiver"> {
  brokenLink?: Link;
  cause?: Cause;
  /** Where someone must be told: who, and the time allowed. */
  told?: { urgency: Urgency; owner: Owner; within: number };
  alert?: string;
  after?: number;
  details: Detail[];
  /** Why the rules can't see this fault. */
  reason?: string;
  remedy?: Remedy;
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

export interface BaselineNote {
  /** `known` excuses a failure. `slower` fails a pass. */
  state: "known" | "closed" | "expired" | "worse" | "slower";
  message: string;
  place: Place;
}

export interface ScenarioResult {
  name: string;
  protocol: string;
  status: Status;
  brokenLink?: Link;
  verdict?: Verdict;
  statuses: Statuses;
  outcomes: Outcome[];
  alerts: AlertResult[];
  notifications: { receiver: string; alert: string; status: "firing" | "resolved"; at: number; delivered: boolean }[];
  expectations: ExpectationResult[];
  about: string;
  control: boolean;
  file: string;
  onset: number;
  lifted?: number;
  duration: number;
  /** The time of the week of this result, where that matters. */
  period?: string;
  /** The scenario that a second server went through meanwhile. */
  beside?: string;
  /** A command that repeats a run that didn't pass. */
  replay?: string;
  baseline?: BaselineNote;
  /** For the HTML report alone. */
  chart?: Chart;
}

export type RuleState = "exercised" | "idle" | "noisy" | "out_of_scope";

export interface RuleResult extends Partial<Place> {
  alert: string;
  state: RuleState;
}

export interface Report {
  /** What the exit code follows. It is the worst scenario's, unless the baseline knows of that gap. */
  status: Status;
  /** What is wrong before any scenario runs. */
  findings: (Detail & { alert?: string })[];
  /** What the results rest on, and what they leave untested. */
  notes: string[];
  scenarios: ScenarioResult[];
  rules: RuleResult[];
}

export type Explained = Pick<ExpectationResult, "details" | "reason" | "remedy">;

export function resultOf(
  { trial, status, brokenLink, rulings, alerts }: Judgement,
  explanations: ReadonlyMap<Ruling, Explained> = new Map(),
): ScenarioResult {
  const { plan, seen, start, timeline } = trial;
  const since = (at: number): number => (at - start) / SECOND;
  const shown = new Set<unknown>(alerts.map(({ episode }) => episode));
  const result: ScenarioResult = {
    name: plan.name,
    protocol: plan.protocol,
    status,
    brokenLink,
    verdict: seen.verdict,
    statuses: seen.statuses,
    outcomes: seen.outcomes,
    alerts: alerts.map(({ episode, urgency, alsoFired }) => ({
      name: episode.name,
      labels: episode.labels,
      annotations: episode.annotations,
      urgency,
      caused: !alsoFired,
      pendingAt: since(episode.pendingAt),
      firedAt: since(episode.firedAt),
      resolvedAt: episode.endedAt === undefined ? undefined : since(episode.endedAt),
    })),
    notifications: timeline.notifications
      .filter(({ episode }) => shown.has(timeline.episodes[episode]))
      .map(({ receiver, episode, status, at, delivered }) => ({
        receiver,
        alert: timeline.episodes[episode]!.name,
        status,
        at: since(at),
        delivered,
      })),
    expectations: rulings.map((ruling) => ({ ...expectationResult(ruling), details: [], ...explanations.get(ruling) })),
    about: plan.about,
    control: plan.control,
    file: plan.file,
    onset: plan.onset / SECOND,
    lifted: inSeconds(plan.lifted),
    duration: plan.duration / SECOND,
    period: trial.period,
    beside: plan.neighbour?.scenario,
  };
  return plan.secrets ? withRuling(result, reportRuling(result, plan.secrets)) : result;
}

function withRuling(result: ScenarioResult, ruling: Ruling): ScenarioResult {
  return {
    ...result,
    status: worstStatus([result.status, ruling.status]),
    brokenLink: LINKS.find((link) => link === result.brokenLink || link === ruling.brokenLink),
    expectations: [...result.expectations, { ...expectationResult(ruling), details: [] }],
  };
}

function expectationResult(ruling: Ruling): Omit<ExpectationResult, "details"> {
  const { expected, status, brokenLink, cause, message, place, receiver, expectation, episodes, after } = ruling;
  const told =
    expectation?.kind === "told"
      ? { urgency: expectation.urgency, owner: expectation.owner, within: expectation.within / SECOND }
      : undefined;
  const alert = episodes?.[0]?.name;
  return { expected, status, brokenLink, cause, message, place, told, alert, receiver, after: inSeconds(after) };
}

function inSeconds(ms: number | undefined): number | undefined {
  return ms === undefined ? undefined : ms / SECOND;
}
