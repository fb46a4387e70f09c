// A backtest as `--json` prints it. Times are RFC 3339, and lengths of time are seconds.

import type { Place } from "../../base/problem.js";
import type { BlindReason } from "../../check/backtest/replay.js";
import type { ReceiverTally, RuleTally, Unheard } from "../../check/backtest/tally.js";
import type { Status } from "../../check/judge/check-result.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Urgency } from "../../setup/scenario/plan.js";

export interface AlertRow {
  name: string;
  labels: Labels;
  firedAt: string;
  resolvedAt?: string;
  urgency?: Urgency;
  /** It fired where history is missing, so it may be wrong. */
  doubtful?: true;
  /** Why no receiver heard of it. */
  unheard?: Unheard;
}

/** One alert in one message. */
export interface NotificationRow {
  receiver: string;
  alert: string;
  status: "firing" | "resolved";
  at: string;
  labels: Labels;
  /** The receiver had been told of it already. */
  repeat?: true;
}

/** A page, a ticket, or other news for a receiver. */
export interface NewsRow {
  at: string;
  receiver?: string;
  urgency?: Urgency;
  alerts: string[];
  /** How long the longest of them fired. */
  firing: number;
}

export interface RuleRow extends Place, Pick<RuleTally, "state" | "pages" | "tickets" | "firing" | "returns"> {
  name: string;
  fired: number;
  /** Its selectors that matched no series, of metrics that exist. */
  unmatched: string[];
}

export interface CheckRow {
  status: Status;
  message: string;
}

export interface IncidentRow extends CheckRow {
  name: string;
  from: string;
  to: string;
  /** From its start to the notification. */
  after?: number;
}

export interface UnknownRow extends Partial<Place> {
  kind: BlindReason["kind"];
  from: string;
  to: string;
  /** The alerts that it concerns. Without it, all. */
  alerts?: string[];
  message: string;
  next: string;
}

/** What one version of the files would have done. */
export interface VersionReport {
  pages: number;
  tickets: number;
  alerts: AlertRow[];
  notifications: NotificationRow[];
  news: NewsRow[];
  receivers: ReceiverTally[];
  rules: RuleRow[];
  incidents: IncidentRow[];
  unknown: UnknownRow[];
}

export interface Comparison extends VersionReport {
  name: string;
  /** Its pages at times when the present files page nobody, and the other way round. */
  lost: NewsRow[];
  gained: NewsRow[];
}

export interface BacktestReport extends VersionReport {
  status: Status;
  summary: string;
  since: string;
  until: string;
  timezone: string;
  budgets: CheckRow[];
  against?: Comparison;
  notes: string[];
}
