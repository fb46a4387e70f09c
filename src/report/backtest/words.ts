// The sentences of a backtest. Code is in backticks.

import { counted } from "../../base/counted.js";
import { formatDuration, HOUR, MINUTE } from "../../base/duration.js";
import { LIMITS } from "../../base/limits.js";
import { formatTime, lengthOf, type Period } from "../../base/period.js";
import { formatPlace } from "../../base/problem.js";
import { listed, roughly } from "../../base/words.js";
import type { BudgetResult } from "../../check/backtest/budget.js";
import type { IncidentResult } from "../../check/backtest/incident.js";
import type { BlindSpot } from "../../check/backtest/replay.js";
import { offsetAt } from "../../prometheus/routing/zones.js";

/** "Tue 10 Mar 14:05", on the zone's clock. */
export function when(time: number | string, zone: string): string {
  const at = new Date(time).getTime();
  const [weekday, day, month, , clock] = new Date(at + offsetAt(zone, at)).toUTCString().split(/,? /);
  return `${weekday} ${Number(day)} ${month} ${clock!.slice(0, 5)}`;
}

/** To the minute, once it is long. */
export function howLong(ms: number): string {
  return ms < HOUR ? roughly(ms) : formatDuration(Math.round(ms / MINUTE) * MINUTE);
}

const sinceFlag = (at: number): string => `\`--since ${formatTime(Math.ceil(at / MINUTE) * MINUTE)}\``;
const CHECK_SOURCE = "Check the URL, the tenant header and the period.";

export function describeBlindSpot(spot: BlindSpot, zone: string): { message: string; next: string } {
  const { reason, alerts = [] } = spot;
  const during = (period: Period = spot): string => `for ${howLong(lengthOf(period))} from ${when(period.from, zone)}`;
  const so = alerts.length > 0 ? `, so it is unknown whether ${listed(alerts, 3)} would have fired` : "";
  const accept = (period: Period = spot): string =>
    `To let holes of this length pass, write \`accept_holes: ${formatDuration(Math.ceil(lengthOf(period) / MINUTE) * MINUTE)}\` under \`backtest\`.`;
  const about = "selector" in reason ? `\`${reason.selector}\`` : "";
  const excuse =
    "metric" in reason && reason.metric
      ? ` If it exists only after a failure, write \`absent: [${reason.metric}]\` in firedrill.yaml.`
      : "";
  const said = (message: string, next: string) => ({ message, next });
  switch (reason.kind) {
    case "unreachable":
      return said(
        `No history could be read: ${reason.why}`,
        "Check the URL, its path prefix, the token and the tenant header.",
      );
    case "hole":
      if (reason.where === "all")
        return said(`The server has no samples that the rules read, and no \`up\`, ${during()}`, CHECK_SOURCE);
      if (reason.where === "start")
        return said(
          `The history begins only on ${when(spot.to, zone)}, which leaves out ${howLong(lengthOf(spot))}`,
          `Ask a store with a longer retention, or give a later \`--since\`.`,
        );
      if (reason.where === "end")
        return said(`The history ends on ${when(spot.from, zone)}`, "Give an earlier `--until`.");
      return said(`Nothing was scraped ${during()}`, accept());
    case "warm_up":
      return said(
        `The history begins on ${when(reason.begins, zone)}, too late for the windows and \`for\` of ${listed(alerts, 3)}`,
        `Ask a store with a longer retention, or give ${sinceFlag(spot.to)}.`,
      );
    case "lost":
      return said(
        `The samples of the job ${reason.job} are missing ${during()}, and nothing shows that its targets were removed${so}`,
        accept(),
      );
    case "unread":
      return said(
        `${about} could not be read ${during()} (${reason.why})${so}`,
        "See the server's log and its limits on queries, and try again.",
      );
    case "partial":
      return said(
        `The server warned that its answer for ${about} was partial ${during()}${so}`,
        "Try again when all its stores are up.",
      );
    case "histograms":
      return said(
        `${about} has native histograms, which can't be evaluated here${so}`,
        "Have the rule read the classic buckets.",
      );
    case "too_many_series":
      return said(
        `${about} selects more than the limit of ${LIMITS.historySeries} series${so}`,
        "Narrow the selector, or shorten the period.",
      );
    case "too_many_samples":
      return said(
        `The windows over ${about} hold more than the limit of ${LIMITS.historySamples} samples${so}`,
        "Have the long window read a recording rule's sum.",
      );
    case "fixed_time":
      return said(`${about} is read at a fixed \`@\` time${so}`, "Use `offset` in its place.");
    case "reads_ahead":
      return said(
        `${about} has a negative \`offset\`, and Prometheus has no such samples yet when it evaluates a rule${so}`,
        "Take the offset out.",
      );
    case "no_series":
      return said(`The history has no series for ${about}${so}`, `Check the selector and the tenant.${excuse}`);
    case "late_series":
      return said(
        `The history has ${about} only from ${when(reason.begins, zone)}${so}`,
        `Give a later \`--since\`.${excuse}`,
      );
    case "series_gap": {
      const { job, gap } = reason;
      return said(
        `The history has no ${about}${job ? ` of the job ${job}` : ""} ${during(gap)}${so}`,
        `${reason.metric ? "Check whether the metric, a label or the job was renamed. " : ""}${accept(gap)}${excuse}`,
      );
    }
    case "no_label":
      return said(
        `No series of that metric has the label \`${reason.label}\`, which ${about} asks for${so}`,
        "Check the label's name. If only failures carry it, list the metric under `absent` in firedrill.yaml.",
      );
    case "unrecorded":
      return said(
        `No rule in the files records what ${about} selects, and the stored series are those of other rules${so}`,
        "Add the recording rule, or mend the selector.",
      );
    case "unevaluated":
      return said(
        `${reason.rule} can't be evaluated here (${reason.why})`,
        `To backtest the other rules without it, add \`vouch: [${reason.rule}]\` under \`prometheus\` in firedrill.yaml.`,
      );
    case "failed":
      return said(
        `${reason.rule} fails to evaluate on ${when(spot.from, zone)}: ${reason.why}`,
        "Prometheus would fail it too. Mend the expression.",
      );
    case "too_many_alerts":
      return said(
        `The replay stopped on ${when(spot.from, zone)}, past the limit of ${LIMITS.historyAlerts} alerts`,
        "Calm the noisiest rule, or shorten the period.",
      );
  }
}

export function describeBudget(
  { status, urgency, most, count, per, from, receiver, unclassed }: BudgetResult,
  zone: string,
): string {
  const stretch =
    per === undefined
      ? ""
      : from === undefined
        ? ` in any ${formatDuration(per)}`
        : ` in the ${formatDuration(per)} from ${when(from, zone)}`;
  const spent = `${counted(count, urgency)}${receiver === undefined ? "" : ` to ${receiver}`}${stretch}`;
  if (status !== "unknown") return `${spent}, ${status === "fail" ? "over" : "within"} the budget of ${most}`;
  const why =
    unclassed > most
      ? `${counted(unclassed, "notification")} had no urgency. Say what a ${urgency} is under \`${urgency}\` in firedrill.yaml`
      : "some history is unknown";
  return `${spent}, against a budget of ${most}, but ${why}`;
}

export function describeIncident({ incident, reason, deadline }: IncidentResult, zone: string): string {
  const { from, urgency = "page", receiver } = incident;
  const allowed = howLong(deadline - from);
  switch (reason.kind) {
    case "caught":
    case "late": {
      const { alert, message } = reason;
      const told = `${alert.name} ${message.receiver === undefined ? "fired" : `reached ${message.receiver}`} after ${howLong(message.at - from)}`;
      return reason.kind === "caught" ? told : `${told}, and ${allowed} is allowed`;
    }
    case "already":
      return `${reason.alert.name} was firing already, from ${when(reason.alert.firedAt, zone)} or before. If that was this incident, make \`from\` earlier`;
    case "untold":
      return `${reason.alert.name} fired after ${howLong(reason.alert.firedAt - from)}, but no ${urgency} reached ${receiver ?? "anyone"}`;
    case "stack": {
      const { problem } = reason.problem;
      return `${reason.alert.name} would fire in time, but ${problem.message} (${formatPlace(problem)}). ${problem.next ?? ""}`.trim();
    }
    case "blind":
      return describeBlindSpot(reason.spot, zone).message;
    case "missed":
      return `${incident.alert ? `${incident.alert} didn't fire` : "No alert fired"} within ${allowed}`;
  }
}
