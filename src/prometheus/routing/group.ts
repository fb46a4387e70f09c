import { HOUR, MINUTE } from "../../base/duration.js";
import type { AlertInterval, Notification } from "../timeline.js";
import { isMuted, nextBoundary, routeTimeIntervals } from "./calendar.js";
import type { Receiver, Route } from "./config.js";
import { type Inhibitors, isFiring } from "./inhibit.js";

/** An interval in which an alert fired. Those with the same labels are one alert to Alertmanager, and share an `identity`. */
export interface GroupedAlert {
  index: number;
  interval: AlertInterval;
  firedAt: number;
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

/** What an integration was last told, by identity. The key is its `send_resolved`, the only way in which they differ. */
export type NotificationLog = Map<boolean, { at: number; firing: Set<number>; resolved: Set<number> }>;

/** Alertmanager's defaults for `--data.retention` and `--data.maintenance-interval`. */
const RETENTION = 120 * HOUR;
const MAINTENANCE = 15 * MINUTE;

/** The alerts of one route that agree on its `group_by` labels, and their timer. */
export class AggregationGroup {
  /** When the timer next ticks. */
  due = Number.POSITIVE_INFINITY;
  private timer: Flush["timer"] = "group_wait";
  private present: GroupedAlert[] = [];
  private arrived = 0;
  private readonly alerts: readonly GroupedAlert[];
  private readonly sendResolved: boolean[];

  constructor(
    private readonly route: Route,
    private readonly receiver: Receiver,
    alerts: readonly GroupedAlert[],
    private readonly log: NotificationLog,
  ) {
    this.alerts = alerts.toSorted((a, b) => a.firedAt - b.firedAt);
    const choices = receiver.integrations.map((integration) => integration.sendResolved);
    this.sendResolved = choices.length > 0 ? [...new Set(choices)] : [false];
    this.awaitFirstAlert();
  }

  flush(): Flush {
    const { due: at, route, timer } = this;
    while (this.nextArrival() <= at) this.present.push(this.alerts[this.arrived++]!);
    const alerts = this.present;
    const sent = isMuted(route, at) ? [] : this.notify(at);
    // A resolved alert leaves the group even if muting kept anyone from hearing of it.
    this.present = alerts.filter((alert) => isFiring(alert.interval, at));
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

  private awaitFirstAlert(): void {
    this.timer = "group_wait";
    this.due = this.nextArrival() + this.route.groupWait;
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

  private notify(at: number): Notification[] {
    const active = new Set([...this.sourceLists()].filter((sources) => sources.some((source) => isFiring(source, at))));
    const audible = this.present.filter((alert) => !alert.inhibitors.some(({ sources }) => active.has(sources)));
    if (audible.length === 0) return [];
    const firing = audible.filter((alert) => isFiring(alert.interval, at));
    const firingNow = new Set(firing.map((alert) => alert.identity));
    const resolved = new Map(audible.filter((a) => !firingNow.has(a.identity)).map((a) => [a.identity, a]));
    const now = { at, firing: firingNow, resolved: new Set(resolved.keys()) };

    const told = this.sendResolved.filter((sendResolved) => {
      const entry = this.log.get(sendResolved);
      if (!entry || at - entry.at > this.memory()) return now.firing.size > 0;
      if (now.firing.size === 0) return entry.firing.size > 0;
      const hasNews = (state: "firing" | "resolved"): boolean => [...now[state]].some((id) => !entry[state].has(id));
      // An entry is written just after its tick, so a repeat that falls exactly on a tick waits for the next one.
      return hasNews("firing") || (sendResolved && hasNews("resolved")) || at - entry.at > this.route.repeatInterval;
    });
    if (told.length === 0) return [];
    for (const sendResolved of told) this.log.set(sendResolved, now);

    const { name: receiver, integrations } = this.receiver;
    const entries = (alerts: GroupedAlert[], status: Notification["status"]): Notification[] =>
      alerts.map(({ index }) => ({ at, receiver, status, alertIndex: index, delivered: integrations.length > 0 }));
    return [...entries(firing, "firing"), ...entries(told.includes(true) ? [...resolved.values()] : [], "resolved")];
  }
}
