import { overlap, type Period } from "../../base/period.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { Incident } from "../../setup/config/backtest.js";
import type { Status } from "../judge/check-result.js";
import type { Policy } from "../judge/record.js";
import { type Message, type Outcome, urgencyAt } from "./outcome.js";
import type { BlindSpot, ReplayedAlert } from "./replay.js";

export type IncidentReason =
  | { kind: "caught" | "late"; alert: ReplayedAlert; message: Message }
  /** `already`: it was firing before the incident. `untold`: it fired, and no right receiver heard of it. */
  | { kind: "already" | "untold"; alert: ReplayedAlert }
  | { kind: "stack"; alert: ReplayedAlert; problem: StackProblem }
  | { kind: "blind"; spot: BlindSpot }
  | { kind: "missed" };

export interface IncidentResult {
  incident: Incident;
  status: Status;
  reason: IncidentReason;
  deadline: number;
}

/** From an incident's start to its deadline. */
function timeToCatch({ from, to, within, urgency = "page" }: Incident, policy: Policy): Period {
  return { from, to: within === undefined ? (to ?? from + policy[urgency].within) : from + within };
}

/** From an incident's start to its end, or to its deadline if that is later. */
export function spanOf(incident: Incident, policy: Policy): Period {
  return { from: incident.from, to: Math.max(incident.to ?? 0, timeToCatch(incident, policy).to) };
}

export function judgeIncident(incident: Incident, outcome: Outcome, policy: Policy): IncidentResult {
  const { from, urgency = "page", receiver, labels = {} } = incident;
  const window = timeToCatch(incident, policy);
  const span = spanOf(incident, policy);
  const result = (status: Status, reason: IncidentReason): IncidentResult => ({
    incident,
    status,
    reason,
    deadline: window.to,
  });
  const isAbout = (alert: ReplayedAlert): boolean =>
    (incident.alert ?? alert.name) === alert.name &&
    Object.entries(labels).every(([name, value]) => labelValue(alert.labels, name) === value) &&
    overlap({ from: alert.firedAt, to: (alert.endedAt ?? Infinity) - 1 }, span);
  const isUrgent = (to: string | undefined, alert: ReplayedAlert): boolean => {
    const own = urgencyAt(to, alert, policy);
    return own === urgency || own === "page";
  };
  const told = outcome.messages
    .filter((message) => (receiver ?? message.receiver) === message.receiver)
    .flatMap((message) => message.news.map((alert) => ({ alert, message })))
    .filter(({ alert, message }) => isAbout(alert) && alert.firedAt >= from && isUrgent(message.receiver, alert));

  const inTime = told.filter(({ message }) => message.at <= window.to);
  const problemOf = ({ alert, message }: (typeof told)[number]): StackProblem | undefined =>
    message.problem ??
    outcome.version.stackProblems.find(
      ({ link, mayAlert, rules, receivers }) =>
        link !== "evidence" &&
        !mayAlert &&
        (rules?.includes(alert.rule) ?? true) &&
        (receivers?.includes(message.receiver!) ?? true),
    );
  const sure = inTime.find((one) => !one.alert.isDoubtful && !problemOf(one));
  if (sure) return result("pass", { kind: "caught", ...sure });
  const spot = outcome.replay.blindSpots.find(
    (one) => overlap(one, window) && (incident.alert === undefined || (one.alerts?.includes(incident.alert) ?? true)),
  );
  if (spot) return result("unknown", { kind: "blind", spot });
  if (inTime[0]) {
    const stopped = inTime.find((one) => !problemOf(one)?.isCertain) ?? inTime[0];
    const problem = problemOf(stopped);
    if (problem)
      return result(problem.isCertain ? "fail" : "unknown", { kind: "stack", alert: stopped.alert, problem });
  }
  const fired = outcome.alerts.filter(isAbout);
  const standing = fired.find((alert) => alert.firedAt < from && outcome.heard.has(alert) && isUrgent(receiver, alert));
  if (standing) return result("unknown", { kind: "already", alert: standing });
  if (told[0]) return result("fail", { kind: "late", ...told[0] });
  const untold = fired.find(({ firedAt }) => firedAt >= from);
  return result("fail", untold ? { kind: "untold", alert: untold } : { kind: "missed" });
}
