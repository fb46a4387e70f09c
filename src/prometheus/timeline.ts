import type { Place } from "../base/problem.js";
import type { Labels } from "./promql/series.js";
import type { StackProblem } from "./stack-problem.js";

/** One alert, from the evaluation that first found it to the one that no longer did. Times are Unix milliseconds. */
export interface AlertInterval {
  /** Index into the rule set's rules. */
  rule: number;
  name: string;
  /** As Alertmanager receives them: with `alertname` and the external labels. */
  labels: Labels;
  /** As rendered when it fired. */
  annotations: Labels;
  pendingAt: number;
  /** Absent if it never outlasted its `for`. */
  firedAt?: number;
  /** Absent if it was still pending or firing at the end. */
  endedAt?: number;
  /** The step of `alert_relabel_configs` that keeps it from Alertmanager. */
  droppedBy?: Place;
}

export interface Notification {
  at: number;
  receiver: string;
  status: "firing" | "resolved";
  /** Index into the timeline's alerts. A grouped message gives one entry for each alert in it. */
  alertIndex: number;
  /** False when the receiver has no integration, so that nobody got it. */
  delivered: boolean;
  /** Why it was not delivered, or may not have been. */
  problem?: StackProblem;
  /** What its receiver is shown, by the field of the integration. It holds no secret. */
  text?: Record<string, string>;
  /** It was not seen: the state of a running Alertmanager says that it was due then. */
  isInferred?: boolean;
}

/** A rule that failed to evaluate, with the first time that it did. */
export interface RuleFailure {
  rule: number;
  at: number;
  message: string;
}

export interface Timeline {
  alerts: AlertInterval[];
  failures: RuleFailure[];
  notifications: Notification[];
}

export function isSent({ firedAt, droppedBy }: AlertInterval): boolean {
  return firedAt !== undefined && !droppedBy;
}

export function movedBy(alert: AlertInterval, by: number): AlertInterval {
  return {
    ...alert,
    pendingAt: alert.pendingAt + by,
    firedAt: alert.firedAt === undefined ? undefined : alert.firedAt + by,
    endedAt: alert.endedAt === undefined ? undefined : alert.endedAt + by,
  };
}
