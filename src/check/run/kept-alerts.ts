// A rule's alerts on one recording stay in the cache, so that after an edit only the rules that it affects are evaluated.

import { deserialize, serialize } from "node:v8";
import type { Cache } from "../../base/cache.js";
import { type CacheEntry, readEntry, writeEntry } from "../../base/cache-entry.js";
import { exactText } from "../../base/exact-text.js";
import { LIMITS } from "../../base/limits.js";
import type { MeasureOptions } from "../../model/metrics/measure.js";
import type { Scraping } from "../../model/metrics/metrics.js";
import { groupBy, memo } from "../../prometheus/promql/memo.js";
import { evaluationStages, findProducers } from "../../prometheus/rules/dependencies.js";
import { compareAlerts, evaluateRules, type RuleSetResult } from "../../prometheus/rules/evaluate.js";
import { pastNeeded, type RuleOptions } from "../../prometheus/rules/plan.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { digestOf, ruleSignatures } from "../../prometheus/rules/signatures.js";
import type { AlertInterval } from "../../prometheus/timeline.js";
import { originOf } from "../../record/stored.js";
import { isNeighbours } from "../../setup/scenario/neighbour.js";
import { type Monitoring, ruleOptions } from "./monitoring.js";
import { measureRun, measureSome, type RecordedRun, type RunSide } from "./recorded-run.js";

/** Of one side of a run, at one timing. */
interface Kept {
  /** By signature, the latest last. None of these rules failed. */
  alerts: Map<string, AlertInterval[]>;
  /** No fewer than the series that they read together. */
  series: number;
  /** The name of a series that tells the neighbour apart. */
  neighbours?: string | undefined;
}

/** So that to undo an edit, or to go back to a branch, costs nothing. */
const OLD_RULES_KEPT = 64;

/** All that `measure` may read of a config. The two that are left out only analyse rules. */
function scrapingText({ metrics, intervals, major }: Scraping): string | undefined {
  const { isAbsent: _, isUnscraped: __, sample, ...data } = metrics;
  return exactText([data, sample && [...sample], intervals.scrape, major]);
}

export class KeptAlerts {
  readonly #keys = new WeakMap<object, string>();
  readonly #scraping: string | undefined;
  /** Of each rule that is evaluated. One that has none is evaluated every time. */
  readonly #signatures: Map<Rule, string | undefined> | undefined;

  constructor(
    private readonly monitoring: Monitoring,
    private readonly cache: Cache,
  ) {
    const text = scrapingText(monitoring.config);
    this.#scraping = text && digestOf(text);
    this.#signatures = ruleSignatures(monitoring.ruleSet, ruleOptions(monitoring, 0, 0), monitoring.past);
  }

  /** What evaluating every rule gives. Series are made only when they are needed, which may be when the result is explained. */
  evaluate(run: RecordedRun, side: RunSide, measuring: MeasureOptions, options: RuleOptions): RuleSetResult {
    const { config, ruleSet } = this.monitoring;
    const whole = memo<void, RuleSetResult>(() =>
      evaluateRules(ruleSet, measureRun(run, side, config, measuring), options),
    );
    const key = this.#keyFor(run, side, measuring, options);
    if (key === undefined) return whole();

    const signatures = this.#signatures!;
    const entry = this.cache.entry(`alerts ${key}`);
    const stored = readEntry(entry);
    const kept: Kept = stored ? deserialize(stored) : { alerts: new Map(), series: 0 };
    const missing = [...signatures.keys()].filter((rule) => !kept.alerts.has(signatures.get(rule)!));
    const found = new Map<Rule, AlertInterval[]>();
    let evaluation: RuleSetResult | undefined;
    if (missing.length > 0) {
      const { part, past } = this.#partFor(missing.map(({ index }) => index).join());
      const series = measureSome(run, side, config, { ...measuring, past });
      evaluation = evaluateRules(ruleSet, series, { ...options, part });
      const { alerts, failures } = evaluation;
      kept.series = series.length + (part ? kept.series : 0);
      kept.neighbours = series.find(({ labels }) => isNeighbours(labels, run.plan))?.labels.__name__ ?? kept.neighbours;
      if (part) evaluation = undefined;
      // Only all the rules together show which of them fail.
      if (failures.length > 0) return evaluation && this.#isAccepted(run, kept) ? evaluation : whole();
      const byRule = groupBy(alerts, ({ rule }) => rule);
      for (const rule of missing) found.set(rule, byRule.get(rule.index) ?? []);
      this.#keep(entry, kept, found);
    }
    if (!this.#isAccepted(run, kept)) return whole();
    evaluation ??= {
      alerts: [...signatures]
        .flatMap(
          ([rule, signature]) =>
            found.get(rule) ?? kept.alerts.get(signature!)!.map((alert) => ({ ...alert, rule: rule.index })),
        )
        .sort(compareAlerts),
      failures: [],
      get store() {
        return whole().store;
      },
      viewOf: (rule) => whole().viewOf(rule),
    };
    this.#keys.set(evaluation, key);
    return evaluation;
  }

  /** All that went into one of these evaluations, but for the rules. */
  keyOf(evaluation: object): string | undefined {
    return this.#keys.get(evaluation);
  }

  /** All that the rules decide of the series of this name. Undefined if that isn't known. */
  readonly signatureOf = memo((name: string): string | undefined => {
    const { ruleSet, past } = this.monitoring;
    const writers = findProducers(ruleSet, { name, matchers: [] }).filter((rule) => this.#signatures!.has(rule));
    const signatures = writers.map((rule) => this.#signatures!.get(rule));
    return signatures.includes(undefined) ? undefined : [past(name), ...signatures].join();
  });

  /** Whether `measureRun` is sure not to refuse the series. */
  #isAccepted({ neighbour }: RecordedRun, { series, neighbours }: Kept): boolean {
    return series <= LIMITS.series && (!neighbour || (!!neighbours && this.monitoring.past(neighbours) !== undefined));
  }

  #keyFor(run: RecordedRun, side: RunSide, measuring: MeasureOptions, options: RuleOptions): string | undefined {
    const { neighbour } = run;
    const origins = [run[side], run.healthy, ...(neighbour ? [neighbour.recording, neighbour.healthy] : [])].map(
      originOf,
    );
    if (origins.includes(undefined) || !this.#scraping || !this.#signatures) return undefined;
    const settings = [{ ...measuring, past: null }, { ...options, only: null }, run.plan.neighbour?.labels];
    return exactText([origins, this.#scraping, settings]);
  }

  /** The rules of these indices with those that they read, unless that is all of them, and the series that they need. */
  readonly #partFor = memo((indices: string) => {
    const { ruleSet, past } = this.monitoring;
    const only = indices.split(",").map((index) => ruleSet.rules[Number(index)]!);
    const part = new Set(evaluationStages(ruleSet, only).flat());
    const needed = pastNeeded(ruleSet, { ...ruleOptions(this.monitoring, 0, 0), only });
    if (part.size === this.#signatures!.size) return { past };
    return { part, past: (name: string) => (needed(name) > 0 ? past(name) : undefined) };
  });

  #keep(entry: CacheEntry, kept: Kept, found: Map<Rule, AlertInterval[]>): void {
    const current = new Map<string, AlertInterval[]>();
    for (const [rule, signature] of this.#signatures!)
      if (signature) current.set(signature, found.get(rule) ?? kept.alerts.get(signature)!);
    const old = [...kept.alerts].filter(([signature]) => !current.has(signature)).slice(-OLD_RULES_KEPT);
    writeEntry(entry, serialize({ ...kept, alerts: new Map([...old, ...current]) } satisfies Kept));
  }
}
