// What a real Prometheus and Alertmanager do, as far as polling them shows. Each time is that of the first poll to show
// a thing, on our own clock: no skew between machines can make an alert look quicker than it was.
import { SECOND } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { InputError } from "../../base/problem.js";
import { type RoutedAlert, routedAlerts } from "../../prometheus/api/alertmanager.js";
import { type ActiveAlert, activeAlerts, type LoadedRule, loadedRules } from "../../prometheus/api/prometheus.js";
import type { Api } from "../../prometheus/api/request.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { repeat } from "./repeat.js";

/** One alert in Prometheus, from pending to its end. */
export interface WatchedAlert {
  labels: Labels;
  annotations: Labels;
  pendingAt: number;
  /** When it was last known not to be firing. */
  silentAt: number;
  firedAt?: number;
  endedAt?: number;
}

/** A stretch for which Alertmanager held one alert in one state. */
export interface AlertmanagerState extends RoutedAlert {
  from: number;
  to?: number;
}

/** A stretch for which a source gave no answer. */
export interface WatchGap {
  source: "Prometheus" | "Alertmanager";
  from: number;
  to: number;
  why: string;
}

export interface FailedRule {
  name: string;
  at: number;
  message: string;
}

/** A rule's latest evaluation, as Prometheus stamped it. On our clock, it was between `after` and `by`. */
interface Evaluation {
  stamp: string;
  after: number;
  by: number;
}

/** The rules are a far larger answer than the alerts. */
const POLLS_PER_RULES = 10;
/** Longer than any pause between polls: the answers were slow, or this machine slept. */
const LONGEST_PAUSE = 15 * SECOND;
/** What a busy Prometheus may add to the time between two evaluations. */
const EVALUATION_SLACK = 10 * SECOND;

const keyOf = ({ name, query }: LoadedRule): string => `${name} ${query}`;

export class AlertWatch {
  readonly alerts: WatchedAlert[] = [];
  readonly held: AlertmanagerState[] = [];
  readonly failures: FailedRule[] = [];
  readonly gaps: WatchGap[] = [];

  #evaluations = new Map<string, Evaluation>();
  #rulesReadAt = 0;
  #pollsUntilRules = 0;
  #openAlerts = new Map<string, WatchedAlert>();
  #openHeld = new Map<string, AlertmanagerState>();
  readonly #answeredAt = { Prometheus: 0, Alertmanager: 0 };
  #stopPolling: (() => Promise<void>) | undefined;

  constructor(private readonly sources: { prometheus: Api; alertmanager?: Api | undefined; every: number }) {}

  async start(): Promise<void> {
    await this.#poll(true);
    const [gap] = this.gaps;
    if (gap) throw unreadable(gap.source, gap.why);
    // A poll keeps its own errors, as gaps.
    this.#stopPolling = repeat(
      this.sources.every,
      () => this.#poll(--this.#pollsUntilRules <= 0),
      () => {},
    );
  }

  async stop(): Promise<void> {
    const stopPolling = this.#stopPolling;
    this.#stopPolling = undefined;
    if (stopPolling) await stopPolling().then(() => this.#poll(true));
  }

  /** So that the evaluations from now on can be told from those before. */
  readRulesNext(): void {
    this.#pollsUntilRules = 0;
  }

  /** Whether Prometheus has evaluated a rule since then, and had not stopped when it was last asked. */
  isEvaluated(rule: LoadedRule, since: number): boolean {
    const { after = 0, by = 0 } = this.#evaluations.get(keyOf(rule)) ?? {};
    return after >= since && this.#rulesReadAt - by <= 2 * rule.interval + EVALUATION_SLACK;
  }

  async #poll(withRules: boolean): Promise<void> {
    if (withRules) this.#pollsUntilRules = POLLS_PER_RULES;
    const { prometheus, alertmanager } = this.sources;
    await Promise.all([
      this.#ask("Prometheus", async (askedAt) => {
        this.#noteAlerts(await activeAlerts(prometheus), askedAt);
        if (withRules) this.#noteRules(await loadedRules(prometheus), askedAt);
      }),
      alertmanager && this.#ask("Alertmanager", async () => this.#noteRouted(await routedAlerts(alertmanager))),
    ]);
  }

  async #ask(source: WatchGap["source"], read: (askedAt: number) => Promise<void>): Promise<void> {
    const askedAt = Date.now();
    const from = this.#answeredAt[source];
    const noteGap = (why: string): void => {
      const open = this.gaps.find((gap) => gap.source === source && gap.from === from);
      if (open) open.to = Date.now();
      else this.gaps.push({ source, from, to: Date.now(), why });
    };
    try {
      await read(askedAt);
      if (from > 0 && Date.now() - from > LONGEST_PAUSE) noteGap("it was slow to answer, or this machine stalled");
      this.#answeredAt[source] = askedAt;
    } catch (error) {
      noteGap((error as Error).message);
    }
  }

  #noteAlerts(alerts: ActiveAlert[], askedAt: number): void {
    const now = Date.now();
    const before = this.#openAlerts;
    this.#openAlerts = new Map();
    // Of a pair of replicas behind Thanos, one may be ahead. The first to fire is the one that pages.
    const isFiring = ({ state }: ActiveAlert): boolean => state === "firing";
    for (const alert of [...alerts.filter(isFiring), ...alerts.filter(({ state }) => state === "pending")]) {
      const { labels, annotations } = alert;
      const key = labelKey(labels);
      if (this.#openAlerts.has(key)) continue;
      let interval = before.get(key);
      if (!interval || (interval.firedAt !== undefined && !isFiring(alert))) {
        interval = { labels, annotations, pendingAt: now, silentAt: this.#answeredAt.Prometheus };
        this.alerts.push(interval);
      }
      if (!isFiring(alert)) interval.silentAt = askedAt;
      else if (interval.firedAt === undefined) Object.assign(interval, { firedAt: now, annotations });
      this.#openAlerts.set(key, interval);
    }
    for (const [key, interval] of before) if (this.#openAlerts.get(key) !== interval) interval.endedAt = now;
  }

  #noteRules(rules: LoadedRule[], askedAt: number): void {
    const before = this.#evaluations;
    this.#evaluations = new Map();
    for (const [key, alike] of groupBy(rules, keyOf)) {
      const stamp = alike
        .map(({ lastEvaluation }) => lastEvaluation)
        .sort()
        .join();
      const known = before.get(key);
      this.#evaluations.set(
        key,
        known?.stamp === stamp ? known : { stamp, after: known ? this.#rulesReadAt : 0, by: askedAt },
      );
    }
    this.#rulesReadAt = askedAt;
    for (const { name, health, lastError = "" } of rules) {
      if (health === "err" && !this.failures.some((failure) => failure.name === name && failure.message === lastError))
        this.failures.push({ name, at: Date.now(), message: lastError });
    }
  }

  #noteRouted(alerts: RoutedAlert[]): void {
    const now = Date.now();
    const before = this.#openHeld;
    this.#openHeld = new Map();
    for (const alert of alerts) {
      const { labels, receivers, silencedBy, inhibitedBy, mutedBy } = alert;
      const state = [receivers, silencedBy, inhibitedBy, mutedBy].map((list) => list.toSorted());
      const key = JSON.stringify([labelKey(labels), state]);
      const held = before.get(key) ?? { ...alert, from: now };
      if (!before.has(key)) this.held.push(held);
      this.#openHeld.set(key, held);
    }
    for (const [key, held] of before) if (!this.#openHeld.has(key)) held.to = now;
  }
}

export function unreadable(source: WatchGap["source"], why: string): InputError {
  const next = "Check its URL, with any path prefix and without /api, and the headers or token that it needs.";
  return new InputError({ message: `${source} cannot be read: ${why}`, next });
}
