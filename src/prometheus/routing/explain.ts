import { formatDuration } from "../../base/duration.js";
import { roughly } from "../../base/words.js";
import { dropLabels, formatLabels, labelValue } from "../promql/labels.js";
import type { AlertInterval } from "../timeline.js";
import { describeInstant, isDuring, isMuted, routeTimeIntervals } from "./calendar.js";
import type { Route, RoutingConfig } from "./config.js";
import { describeRoute, quoteAll } from "./describe.js";
import { flushes } from "./dispatch.js";
import type { Flush, GroupedAlert } from "./group.js";
import { isFiring } from "./inhibit.js";
import type { Loss } from "./loss.js";
import { explainMisrouting } from "./misrouted.js";
import { matchRoutes } from "./tree.js";

/** Why `receiver` wasn't told by `deadline` that this alert fired, the cause first. Empty if it was told. */
export function explainLoss(
  config: RoutingConfig,
  alerts: readonly AlertInterval[],
  alertIndex: number,
  receiver: string,
  deadline: number,
): Loss[] {
  const subject = alerts[alertIndex]!;
  const routes = matchRoutes(config, subject.labels).filter((route) => route.receiver === receiver);
  if (routes.length === 0) return explainMisrouting(config, subject, receiver);

  // Far enough to see the first tick after it fired, however late that is.
  const slowest = Math.max(...routes.flatMap((route) => [route.groupWait, route.groupInterval]));
  const ticks = [...flushes(config, alerts, Math.max(deadline, (subject.firedAt ?? deadline) + slowest))]
    .filter((flush) => flush.route.receiver === receiver)
    .flatMap((flush) => flush.alerts.filter(({ index }) => index === alertIndex).map((alert) => ({ flush, alert })));
  const isInTime = ({ at }: Flush): boolean => at <= deadline && isFiring(subject, at);
  const wasSent = ticks.some(
    ({ flush }) => isInTime(flush) && flush.sent.some((entry) => entry.alertIndex === alertIndex),
  );

  const losses = (wasSent ? [] : routes).flatMap((route) => {
    const own = ticks.filter(({ flush }) => flush.route === route);
    const inTime = own.filter(({ flush }) => isInTime(flush));
    if (inTime.length === 0) return own.slice(0, 1).map(({ flush }) => heldByTimer(flush, subject));
    const reasons = inTime.map(({ flush: { at }, alert }) => {
      return muted(route, subject, at) ?? inhibited(alert, at) ?? alreadyTold(route, subject);
    });
    return reasons.filter((loss, i) => reasons.findIndex(({ kind }) => kind === loss.kind) === i);
  });
  const sent = ticks
    .flatMap(({ flush }) => (isInTime(flush) ? flush.sent : []))
    .filter((one) => one.alertIndex === alertIndex);
  const failed = sent.some(({ delivered }) => delivered) ? undefined : sent[0]?.problem?.problem;
  if (failed) {
    const { message, next = "", ...spot } = failed;
    return [{ kind: "unsent", message, place: { file: config.file, ...spot }, hint: next }];
  }
  const { integrations, place } = config.receivers.get(receiver)!;
  if (integrations.length > 0) return losses;
  return losses.concat({
    kind: "no-integration",
    message: `${subject.name} was routed to "${receiver}", which has no integration, so nobody was told`,
    place,
    hint: "Add one, such as `pagerduty_configs` or `webhook_configs`, or route the alert elsewhere.",
  });
}

function muted(route: Route, { name }: AlertInterval, at: number): Loss | undefined {
  if (!isMuted(route, at)) return undefined;
  const during = route.muteIntervals.filter((interval) => isDuring(interval, at));
  const why =
    during.length > 0
      ? `is muted during ${quoteAll(during)}`
      : `is active only during ${quoteAll(route.activeIntervals)}`;
  return {
    kind: "muted",
    message: `${name} was muted on ${describeInstant(routeTimeIntervals(route), at)}: ${describeRoute(route)} ${why}`,
    place: route.placeOf(during.length > 0 ? "mute_time_intervals" : "active_time_intervals"),
    hint: "A muted route still claims its alerts. Give it `continue: true` and a later route for those hours, and check the interval's `location`.",
  };
}

function inhibited({ interval: target, inhibitors }: GroupedAlert, at: number): Loss | undefined {
  for (const { rule, sources } of inhibitors) {
    const source = sources.find((candidate) => isFiring(candidate, at));
    if (!source) continue;
    const lacking = rule.equal.filter((name) => labelValue(target.labels, name) === "").map((name) => ({ name }));
    const message = `${target.name} was inhibited by ${source.name}${formatLabels(dropLabels(source.labels, ["alertname"]))}`;
    if (lacking.length > 0) {
      return {
        kind: "inhibited",
        message: `${message}: both lack ${quoteAll(lacking)}, and a label that both lack counts as equal`,
        place: rule.placeOf("equal"),
        hint: "List under `equal` only labels that both alerts carry, and that tell their subjects apart.",
      };
    }
    const scope = rule.equal.length > 0 ? `they agree on ${rule.equal.join(", ")}` : "the rule has no `equal` labels";
    const hint = "Narrow the rule's matchers, or add to `equal` a label that tells the two apart.";
    return { kind: "inhibited", message: `${message}: ${scope}`, place: rule.place, hint };
  }
  return undefined;
}

function alreadyTold(route: Route, { name }: AlertInterval): Loss {
  return {
    kind: "held",
    message: `"${route.receiver}" had been told of an earlier ${name} with the same labels, and is not told again within \`repeat_interval\` (${formatDuration(route.repeatInterval)})`,
    place: route.placeOf("repeat_interval"),
    hint: "Shorten `group_interval`, so that Alertmanager sees the alert resolve in between, or `repeat_interval`.",
  };
}

function heldByTimer({ at, route, timer }: Flush, alert: AlertInterval): Loss {
  const { name, firedAt = at, endedAt = at } = alert;
  const setting = `\`${timer}\` (${formatDuration(timer === "group_wait" ? route.groupWait : route.groupInterval)})`;
  const joined = timer === "group_interval" ? "joined an older group and " : "";
  const fate = isFiring(alert, at)
    ? `was held by ${setting} until ${roughly(at - firedAt)} after it fired`
    : `resolved after ${roughly(endedAt - firedAt)}, while ${setting} still held it, so it was never sent`;
  return {
    kind: "held",
    message: `${name} ${joined}${fate}`,
    place: route.placeOf(timer),
    hint: `Shorten \`${timer}\`${joined && ", or add to `group_by` a label that gives this alert a group of its own"}.`,
  };
}
