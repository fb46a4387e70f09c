// From backtests to the document that every format is made of.

import { counted } from "../../base/counted.js";
import { SECOND } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { formatTime, lengthOf, totalLength } from "../../base/period.js";
import { formatPlace } from "../../base/problem.js";
import { listed } from "../../base/words.js";
import type { BudgetResult } from "../../check/backtest/budget.js";
import { spanOf } from "../../check/backtest/incident.js";
import { type Message, newsOf, newsOnlyIn, urgencyAt } from "../../check/backtest/outcome.js";
import type { ReplayedAlert } from "../../check/backtest/replay.js";
import { tallyReceivers, tallyRules, unheardAlerts, whileFiring } from "../../check/backtest/tally.js";
import { worstStatus } from "../../check/judge/check-result.js";
import type { Policy } from "../../check/judge/record.js";
import type { Backtest } from "../../real/backtest/backtest.js";
import type { HistorySource } from "../../real/backtest/source.js";
import type { BacktestReport, IncidentRow, NewsRow, NotificationRow, UnknownRow, VersionReport } from "./result.js";
import { describeBlindSpot, describeBudget, describeIncident, howLong, when } from "./words.js";

export interface Findings {
  ours: Backtest;
  against: (Backtest & { name: string }) | undefined;
  budgets: BudgetResult[];
  zone: string;
  source: HistorySource;
}

export function backtestReport({ ours, against, budgets, zone, source }: Findings): BacktestReport {
  const { config } = ours.version;
  const { period } = ours.replay;
  const now = versionReport(ours, config, zone);
  const onlyIn = (one: Backtest, other: Backtest): NewsRow[] =>
    newsOnlyIn(one, other, "page", config).map((message) => newsRow(message, one));
  const before = against && {
    name: against.name,
    ...versionReport(against, config, zone),
    lost: onlyIn(against, ours),
    gained: onlyIn(ours, against),
  };
  // A change that mends a blind rule must pass, so the other version has no say.
  const isWhole = now.unknown.length === 0;
  return {
    status: worstStatus([isWhole ? "pass" : "unknown", ...[...budgets, ...now.incidents].map(({ status }) => status)]),
    summary: summaryOf(ours, now, before, budgets),
    since: formatTime(period.from),
    until: formatTime(period.to),
    timezone: zone,
    ...now,
    budgets: budgets.map((budget) => ({ status: budget.status, message: describeBudget(budget, zone) })),
    ...(before && { against: before }),
    notes: notesOf(ours, zone, source),
  };
}

function newsRow({ at, receiver, urgency, news }: Message, { replay }: Backtest): NewsRow {
  const longest = news.reduce((most, alert) => Math.max(most, lengthOf(whileFiring(alert, replay.period))), 0);
  return {
    at: formatTime(at),
    receiver,
    urgency,
    alerts: [...new Set(news.map(({ name }) => name))],
    firing: longest / SECOND,
  };
}

function notificationRows({ at, receiver, firing, resolved, news }: Message): NotificationRow[] {
  if (receiver === undefined) return [];
  const isNews = new Set(news);
  const row = ({ name, labels }: ReplayedAlert, status: NotificationRow["status"]): NotificationRow => ({
    receiver,
    alert: name,
    status,
    at: formatTime(at),
    labels,
  });
  return [
    ...firing.map((alert) => ({ ...row(alert, "firing"), ...(!isNews.has(alert) && { repeat: true as const }) })),
    ...resolved.map((alert) => row(alert, "resolved")),
  ];
}

function versionReport(backtest: Backtest, policy: Policy, zone: string): VersionReport {
  const { alerts, messages, replay, incidents } = backtest;
  const unheard = unheardAlerts(backtest);
  return {
    pages: newsOf(backtest, "page").length,
    tickets: newsOf(backtest, "ticket").length,
    incidents: incidents.map((result): IncidentRow => {
      const { incident, status, reason } = result;
      const { from, to } = spanOf(incident, policy);
      const after = "message" in reason ? (reason.message.at - from) / SECOND : undefined;
      return {
        name: incident.name,
        status,
        message: describeIncident(result, zone),
        from: formatTime(from),
        to: formatTime(to),
        after,
      };
    }),
    unknown: replay.blindSpots.map((spot): UnknownRow => {
      const { reason, from, to, alerts, place } = spot;
      return {
        kind: reason.kind,
        ...describeBlindSpot(spot, zone),
        from: formatTime(from),
        to: formatTime(to),
        alerts,
        file: place?.file,
        line: place?.line,
      };
    }),
    receivers: tallyReceivers(backtest, zone).map(({ firing: { total, median, longest }, ...counts }) => ({
      ...counts,
      firing: { total: total / SECOND, median: median / SECOND, longest: longest / SECOND },
    })),
    rules: tallyRules(backtest).map(({ rule, alerts, firing, ...counts }) => {
      const { file, line } = rule.node.placeOf();
      const unmatched = replay.unmatched.get(rule.name) ?? [];
      return { name: rule.name, file, line, ...counts, fired: alerts.length, firing: firing / SECOND, unmatched };
    }),
    alerts: alerts.map((alert) => ({
      name: alert.name,
      labels: alert.labels,
      firedAt: formatTime(alert.firedAt),
      resolvedAt: alert.endedAt === undefined ? undefined : formatTime(alert.endedAt),
      urgency: urgencyAt(undefined, alert, policy),
      doubtful: alert.isDoubtful || undefined,
      unheard: unheard.get(alert),
    })),
    notifications: messages.flatMap(notificationRows),
    news: messages.filter(({ news }) => news.length > 0).map((message) => newsRow(message, backtest)),
  };
}

function summaryOf(
  { replay }: Backtest,
  now: VersionReport,
  before: VersionReport | undefined,
  budgets: BudgetResult[],
): string {
  const span = howLong(lengthOf(replay.period));
  const isBlind = replay.blindSpots.some(
    ({ reason }) => reason.kind === "unreachable" || (reason.kind === "hole" && reason.where === "all"),
  );
  const [pages, tickets] = [counted(now.pages, "page"), counted(now.tickets, "ticket")];
  const inPlaceOf = (count: number, old: number): string => (count === old ? ", as before" : ` in place of ${old}`);
  const told = before
    ? `${pages} in ${span}${inPlaceOf(now.pages, before.pages)}; ${tickets}${inPlaceOf(now.tickets, before.tickets)}`
    : `${pages} and ${tickets} in ${span}`;
  const verdicts = groupBy(now.incidents, (incident) => {
    const old = before?.incidents[now.incidents.indexOf(incident)]?.status;
    if (incident.status === "unknown") return "unknown";
    if (incident.status === "fail") return old === "pass" ? "no longer caught" : "not caught";
    return old === "pass" ? "still caught" : old === "fail" ? "now caught" : "caught";
  });
  const sentences = [
    isBlind ? `There is no history for these ${span}` : told,
    ...(budgets.some(({ status }) => status === "fail") ? ["That is over the budget"] : []),
    ...[...verdicts].map(
      ([verdict, some]) =>
        `${listed(
          some.map(({ name }) => name),
          3,
        )} ${some.length > 1 ? "are" : "is"} ${verdict}`,
    ),
    ...(!isBlind && now.unknown.length > 0 ? ["Part of the period is unknown, so there may have been more"] : []),
    ...(now.unknown.length === 0 && before?.unknown.length ? ["Part of it is unknown for the other version"] : []),
  ];
  return `${sentences.join(". ")}.`;
}

function notesOf({ version, replay, alerts, messages }: Backtest, zone: string, source: HistorySource): string[] {
  const { config, routing, ruleSet, stackProblems } = version;
  const { period, acceptedHoles, borrowed } = replay;
  const standing = alerts.filter(({ firedAt }) => firedAt < period.from).map(({ name }) => name);
  const unclassed = messages.filter(({ news, urgency }) => news.length > 0 && urgency === undefined);
  const holes = totalLength(acceptedHoles);
  const vouched = ruleSet.groups
    .flatMap(({ unevaluated }) => unevaluated.map(({ name }) => name))
    .filter((name) => config.stack.vouched.includes(name));
  const notes = [
    source.means.size > 0 &&
      `From ${when(period.from, zone)} to ${when(period.to, zone)}, ${zone}: ${counted(source.samples, "sample")}, by ${listed(source.means)}, evaluated as by Prometheus ${config.major}.`,
    routing
      ? "Silences and acknowledgements are not replayed."
      : "No Alertmanager config is named, so each alert that fired counts as a page or a ticket.",
    config.alertmanagers.length > 1 &&
      `Alerts are relabelled as for the Alertmanager ${config.alertmanagers[0]!.name}.`,
    vouched.length > 0 &&
      `These rules were not replayed or counted, because \`prometheus.vouch\` names them: ${listed(vouched)}.`,
    standing.length > 0 &&
      `These alerts were already firing when the period began, so they count only as repeats, whose times may be off: ${listed(standing)}.`,
    unclassed.length > 0 &&
      `Neither a page nor a ticket by the config's \`page\` and \`ticket\`: ${counted(unclassed.length, "notification")}, of ${listed(unclassed.flatMap(({ news }) => news.map(({ name }) => name)))}.`,
    holes > 0 &&
      `${counted(acceptedHoles.length, "short hole")} in the history, ${howLong(holes)} in all, short enough to accept.`,
    borrowed.length > 0 &&
      `These series were read from storage, because no rule in the files records them: ${listed(borrowed.map((name) => `\`${name}\``))}.`,
    ...stackProblems
      .filter(({ link, mayAlert }) => link !== "evidence" && !mayAlert)
      .map(({ problem }) => `The counts ignore this problem: ${problem.message} (${formatPlace(problem)}).`),
  ];
  return [...new Set(notes.filter((note) => note !== false))];
}
