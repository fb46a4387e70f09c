import { HOUR, MINUTE } from "../../base/duration.js";
import type { AlertInterval, Notification } from "../timeline.js";
import { isMuted, nextBoundary, routeTimeIntervals } from "./calendar.js";
import type { Delivery, Integration, Receiver, Route } from "./config.js";
import { type Inhibitors, isFiring } from "./inhibit.js";
import { bestDelivery } from "./message/delivery.js";

/** An interval in which an alert fired. Those with the same labels are one alert to Alertmanager, and share an `identity`. */
export interface GroupedAlert {
  index: number;
  interval: AlertInterval;
  firedAt: number;
  /** Once it has resolved, Prometheus sends it again until then. */
  resentUntil: number;
  identity: number;
  inhibitors: Inhibitors[];
}

/** One tick of a group's timer. */
export interface Flush {
  at: number;
  route: Route;
  timer: "group_wait" | "group_interval";
  /** Every alert in the group, whether or not it was sent. */
  alerts: readonly GroupedAlert[];
  sent: Notification[];
}

/** What an integration was last told, by identity. The key is its position in the receiver. */
export type NotificationLog = Map<number, { at: number; firing: Set<number>; resolved: Set<number> }>;

/** Alertmanager's defaults for `--data.retention` and `--data.maintenance-interval`. */
const RETENTION = 120 * HOUR;
const MAINTENANCE = 15 * MINUTE;

/** Prometheus's default for `--rules.alert.resend-delay`, and for how long it keeps an alert that has resolved. */
const RESEND_DELAY = MINUTE;
export const RESOLVED_RETENTION = 15 * MINUTE;

/** Stands in for a receiver's integrations where it has none, so that what it swallows is seen once. */
const NOBODY: Pick<Integration, "sendResolved" | "send"> = { sendResolved: false, send: () => ({ delivered: false }) };

const NOTHING = { sent: [], hasFailed: false };

/** The alerts of one route that agree on its `group_by` labels, and their timer. */
export class AggregationGroup {
  /** When the timer next ticks. */
  due = Number.POSITIVE_INFINITY;
  private timer: Flush["timer"] = "group_wait";
  private present: GroupedAlert[] = [];
  /** Resolved alerts that have left the group, and that Prometheus will put back. */
  private resent: { alert: GroupedAlert; at: number }[] = [];
  private arrived = 0;
  private readonly alerts: readonly GroupedAlert[];

  constructor(
    private readonly route: Route,
    private readonly receiver: Receiver,
    alerts: readonly GroupedAlert[],
    private readonly log: NotificationLog,
  ) {
    this.alerts = alerts.toSorted((a, b) => a.firedAt - b.firedAt);
    this.awaitFirstAlert();
  }

  flush(): Flush {
    const { due: at, route, timer } = this;
    const back = this.resent.filter((one) => one.at <= at).map(({ alert }) => alert);
    this.resent = this.resent.filter((one) => one.at > at);
    const alerts = [...back, ...this.present];
    while (this.nextArrival() <= at) alerts.push(this.alerts[this.arrived++]!);
    this.present = alerts;
    const { sent, hasFailed } = isMuted(route, at) ? NOTHING : this.notify(at);
    // A resolved alert leaves the group even if muting kept anyone from hearing of it, but not after a failure.
    if (!hasFailed) this.dropResolved(at);
    this.timer = "group_interval";
    this.due += route.groupInterval;
    if (this.present.length === 0) this.awaitFirstAlert();
    return { at, route, timer, alerts, sent };
  }

  /** Moves the timer past the ticks that can only repeat the decision of `last`. */
  skipIdleTicks(last: Flush): void {
    if (this.present.length !== last.alerts.length) return;
    let change = Math.min(this.nextArrival(), nextBoundary(routeTimeIntervals(this.route), last.at));
    const consider = (at = Number.POSITIVE_INFINITY): void => {
      if (at > last.at && at < change) change = at;
    };
    for (const { interval } of this.present) consider(interval.endedAt);
    for (const { at } of this.resent) consider(at);
    for (const sources of this.sourceLists()) {
      for (const source of sources) {
        consider(source.firedAt);
        consider(source.endedAt);
      }
    }
    for (const entry of this.log.values()) {
      consider(entry.at + this.route.repeatInterval + 1);
      consider(entry.at + this.memory() + 1);
    }
    const { groupInterval } = this.route;
    this.due = last.at + Math.ceil((change - last.at) / groupInterval) * groupInterval;
  }

  private nextArrival(): number {
    return this.alerts[this.arrived]?.firedAt ?? Number.POSITIVE_INFINITY;
  }

  private dropResolved(now: number): void {
    for (const alert of this.present) {
      const { endedAt = Number.POSITIVE_INFINITY } = alert.interval;
      if (endedAt > now) continue;
      const at = endedAt + (Math.floor((now - endedAt) / RESEND_DELAY) + 1) * RESEND_DELAY;
      if (at <= alert.resentUntil) this.resent.push({ alert, at });
    }
    this.present = this.present.filter((alert) => isFiring(alert.interval, now));
  }

  private awaitFirstAlert(): void {
    this.timer = "group_wait";
    const arrival = this.nextArrival();
    this.due = arrival + this.route.groupWait;
    // A resent alert is too old to wait, so its new group ticks at once and ends. All it can do is clear the log.
    if ([...this.log.values()].some(({ firing }) => firing.size > 0)) {
      const first = this.resent.reduce((soonest, { at }) => Math.min(soonest, at), arrival);
      if (first < arrival) this.due = first;
    } else {
      this.resent = this.resent.flatMap(({ alert, at }) => {
        const next = at + Math.max(0, Math.ceil((arrival - at) / RESEND_DELAY)) * RESEND_DELAY;
        return next <= alert.resentUntil ? { alert, at: next } : [];
      });
    }
  }

  /** For how long the log keeps an entry. */
  private memory(): number {
    return Math.min(2 * this.route.repeatInterval, RETENTION) + MAINTENANCE;
  }

  /** Many alerts share one list of sources, which is then read once. */
  private sourceLists(): Set<AlertInterval[]> {
    const lists = new Set<AlertInterval[]>();
    for (const { inhibitors } of this.present) for (const { sources } of inhibitors) lists.add(sources);
    return lists;
  }

  private notify(at: number): { sent: Notification[]; hasFailed: boolean } {
    const active = new Set([...this.sourceLists()].filter((sources) => sources.some((source) => isFiring(source, at))));
    const audible = this.present.filter((alert) => !alert.inhibitors.some(({ sources }) => active.has(sources)));
    if (audible.length === 0) return NOTHING;
    const firing = audible.filter((alert) => isFiring(alert.interval, at));
    const firingNow = new Set(firing.map((alert) => alert.identity));
    const resolved = new Map(audible.filter((a) => !firingNow.has(a.identity)).map((a) => [a.identity, a]));
    const now = { at, firing: firingNow, resolved: new Set(resolved.keys()) };

    const isDue = (sendResolved: boolean, position: number): boolean => {
      const entry = this.log.get(position);
      if (!entry || at - entry.at > this.memory()) return now.firing.size > 0;
      if (now.firing.size === 0) return entry.firing.size > 0;
      const hasNews = (state: "firing" | "resolved"): boolean => [...now[state]].some((id) => !entry[state].has(id));
      // An entry is written just after its tick, so a repeat that falls exactly on a tick waits for the next one.
      return hasNews("firing") || (sendResolved && hasNews("resolved")) || at - entry.at > this.route.repeatInterval;
    };
    const { name: receiver, integrations } = this.receiver;
    const ended = [...resolved.values()];
    const intervals = (alerts: GroupedAlert[]): AlertInterval[] => alerts.map(({ interval }) => interval);
    const deliveries: Record<Notification["status"], Delivery[]> = { firing: [], resolved: [] };
    let hasFailed = false;
    (integrations.length > 0 ? integrations : [NOBODY]).forEach(({ sendResolved, send }, position) => {
      if (!isDue(sendResolved, position)) return;
      if (sendResolved || firing.length > 0) {
        const message = {
          at,
          route: this.route,
          firing: intervals(firing),
          resolved: intervals(sendResolved ? ended : []),
        };
        const delivery = send(message);
        deliveries.firing.push(delivery);
        if (sendResolved) deliveries.resolved.push(delivery);
        // What failed is not logged, so it is tried again at each tick.
        hasFailed ||= delivery.problem?.isCertain === true;
        if (delivery.problem?.isCertain) return;
      }
      this.log.set(position, now);
    });
    const entries = (alerts: GroupedAlert[], status: Notification["status"]): Notification[] => {
      const delivery = bestDelivery(deliveries[status]);
      return delivery ? alerts.map(({ index }) => ({ at, receiver, status, alertIndex: index, ...delivery })) : [];
    };
    return { sent: [...entries(firing, "firing"), ...entries(ended, "resolved")], hasFailed };
  }
}
