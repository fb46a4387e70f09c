// A rule's alerts on one recording stay in the cache, so that after an edit only the rules that it affects are evaluated.

import { deserialize, serialize } from "node:v8";
import type { Cache } from "../../base/cache.js";
import { type CacheEntry, readEntry, writeEntry } from "../../base/cache-entry.js";
import { exactText } from "../../base/exact-text.js";
import { LIMITS } from "../../base/limits.js";
import { groupBy, memo } from "../../base/memo.js";
import type { MeasureOptions } from "../../model/metrics/measure.js";
import type { Series } from "../../prometheus/promql/series.js";
import { rivalsOf } from "../../prometheus/rules/definition.js";
import { findProducers, ruleReads } from "../../prometheus/rules/dependencies.js";
import { compareAlerts, evaluateRules, type RuleSetResult } from "../../prometheus/rules/evaluate.js";
import type { RuleOptions } from "../../prometheus/rules/plan.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { digestOf, ruleSignatures } from "../../prometheus/rules/signatures.js";
import type { AlertInterval } from "../../prometheus/timeline.js";
import { originOf } from "../../record/origin.js";
import { isNeighbours } from "../../setup/scenario/neighbour.js";
import { scrapingDigest } from "./kept-counts.js";
import { decodeWritten, encodeWritten, packSeries, unpackSeries, type Written } from "./kept-series.js";
import { type Monitoring, ruleOptions } from "./monitoring.js";
import { measureRun, measureSome, type RecordedRun, type RunSide } from "./recorded-run.js";

/** Of one side of a run, at one timing. */
interface Kept {
  /** By signature, the latest last. None of these rules failed. */
  alerts: Map<string, AlertInterval[]>;
  /** How many series have each name that a rule has read. */
  series: Map<string, number>;
  /** The name of a series that tells the neighbour apart. */
  neighbours?: string | undefined;
  /** What the recording rules wrote, encoded, as most runs don't need it. */
  written?: Uint8Array | undefined;
}

interface Part extends Pick<RuleOptions, "part" | "given"> {
  /** The names of the series that its rules read. By default, all. */
  read?: Set<string>;
  /** Those that only its templates read. */
  queried?: Set<string>;
}

/** So that to undo an edit, or to go back to a branch, costs nothing. */
const OLD_RULES_KEPT = 64;

export class KeptAlerts {
  readonly #keys = new WeakMap<object, string>();
  readonly #readByRules: Set<Rule>;
  readonly #namesRead: Set<string>;
  /** Of each rule that is evaluated. One that has none is evaluated every time. */
  readonly #signatures: Map<Rule, string | undefined>;

  constructor(
    private readonly monitoring: Monitoring,
    private readonly cache: Cache,
  ) {
    const { ruleSet, past, resumedPast } = monitoring;
    const options = ruleOptions(monitoring, 0, 0);
    const whole = ruleSignatures(ruleSet, options, past);
    const resumed = ruleSignatures(ruleSet, { ...options, resumes: true }, resumedPast);
    this.#signatures = new Map([...whole].map(([rule, one]) => [rule, one && digestOf(one + resumed.get(rule))]));
    const reads = [...this.#signatures.keys()].flatMap((rule) => ruleReads(monitoring.ruleSet, rule));
    this.#namesRead = new Set(reads.flatMap(({ selector }) => selector.name ?? []));
    this.#readByRules = new Set(reads.flatMap(({ producers }) => producers).filter(({ kind }) => kind === "record"));
  }

  /** What evaluating every rule gives. Series are made only when they are needed, which may be when the result is explained. */
  evaluate(run: RecordedRun, side: RunSide, measuring: MeasureOptions, options: RuleOptions): RuleSetResult {
    const { config, ruleSet } = this.monitoring;
    const whole = memo<void, RuleSetResult>(() =>
      evaluateRules(ruleSet, measureRun(run, side, config, measuring), options),
    );
    const key = this.#keyFor(run, side, measuring, options);
    if (key === undefined) return whole();

    const signatures = this.#signatures;
    const entry = this.cache.entry(`alerts ${key}`);
    const stored = readEntry(entry);
    const kept: Kept = stored ? deserialize(stored) : { alerts: new Map(), series: new Map() };
    const missing = [...signatures.keys()].filter((rule) => !kept.alerts.has(signatures.get(rule)!));
    const found = new Map<Rule, AlertInterval[]>();
    let evaluation: RuleSetResult | undefined;
    let written: Written | undefined;
    const writtenBefore = (): Written => (written ??= decodeWritten(kept.written));
    if (missing.length > 0) {
      const { part, given, read, queried } = this.#partFor(missing, writtenBefore(), kept);
      const measure = (names?: Set<string>): Series[] => {
        // An alert often reads only what rules write, and then nothing need be measured.
        if (names && [...names].every((name) => kept.series.get(name) === 0)) return [];
        const past = (name: string): number | undefined =>
          names?.has(name) === false ? undefined : measuring.past(name);
        return measureSome(run, side, config, { ...measuring, past });
      };
      const series = measure(read);
      const forTemplates = queried?.size ? () => measure(queried) : undefined;
      const some = evaluateRules(ruleSet, series, { ...options, part, given, forTemplates });
      for (const name of read ?? this.#namesRead) kept.series.set(name, 0);
      for (const [name, all] of groupBy(series, ({ labels }) => labels.__name__!)) kept.series.set(name, all.length);
      kept.neighbours = series.find(({ labels }) => isNeighbours(labels, run.plan))?.labels.__name__ ?? kept.neighbours;
      if (!part) evaluation = some;
      // Only all the rules together show which of them fail, or answer any query.
      if (some.failures.length > 0 || some.hasUnforeseenQuery)
        return evaluation && this.#isAccepted(run, kept) ? evaluation : whole();
      const byRule = groupBy(some.alerts, ({ rule }) => rule);
      for (const rule of missing) found.set(rule, byRule.get(rule.index) ?? []);
      const before = writtenBefore();
      written = this.#written(before, (rule) => (part?.has(rule) === false ? undefined : some.writtenBy(rule)));
      if ([...written.keys()].some((signature) => !before.has(signature))) kept.written = encodeWritten(written);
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
      writtenBy: memo((rule) => {
        const packed = writtenBefore().get(signatures.get(rule)!);
        return packed ? unpackSeries(packed) : whole().writtenBy(rule);
      }),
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
    const writers = findProducers(ruleSet, { name, matchers: [] }).filter((rule) => this.#signatures.has(rule));
    const signatures = writers.map((rule) => this.#signatures.get(rule));
    return signatures.includes(undefined) ? undefined : [past(name), ...signatures].join();
  });

  /** Whether `measureRun` is sure not to refuse the series. */
  #isAccepted({ neighbour }: RecordedRun, { series, neighbours }: Kept): boolean {
    const isRead = (name: string): boolean => this.monitoring.past(name) !== undefined;
    let count = 0;
    for (const [name, some] of series) if (some > 0 && isRead(name)) count += some;
    return count <= LIMITS.series && (!neighbour || (!!neighbours && isRead(neighbours)));
  }

  #keyFor(run: RecordedRun, side: RunSide, measuring: MeasureOptions, options: RuleOptions): string | undefined {
    const { neighbour, others = [] } = run;
    const beside = neighbour ? [neighbour.recording, neighbour.healthy] : [];
    const origins = [[run[side], run.healthy], beside, others].map((some) => some.map((one) => originOf(one)?.key));
    const scraping = scrapingDigest(this.monitoring.config);
    if (origins.flat().includes(undefined) || !scraping) return undefined;
    const settings = [
      { ...measuring, past: null, count: null },
      { ...options, only: null, alsoRead: null, resumesFrom: null },
    ];
    return exactText([origins, scraping, settings, run.plan.neighbour?.labels]);
  }

  /** The missing rules with their rivals and what they read, unless that is every rule. */
  #partFor(missing: Rule[], written: Written, kept: Kept): Part {
    const signatures = this.#signatures;
    const part = new Set([...missing, ...missing.flatMap(rivalsOf).filter((rule) => signatures.has(rule))]);
    const given = new Map<Rule, Series[]>();
    const [read, queried] = [new Set<string>(), new Set<string>()];
    let readsAny = false;
    for (const rule of part) {
      const known = missing.includes(rule) ? undefined : written.get(signatures.get(rule)!);
      if (known) given.set(rule, unpackSeries(known));
      for (const {
        selector: { name },
        producers,
        inTemplate,
      } of known ? [] : ruleReads(this.monitoring.ruleSet, rule)) {
        if (name === undefined) readsAny = true;
        // Series that were never counted may be past the limit, which must show whether or not an alert fires.
        else (inTemplate && kept.series.has(name) ? queried : read).add(name);
        for (const producer of producers) part.add(producer);
      }
    }
    if (part.size === signatures.size && given.size === 0) return {};
    for (const name of read) queried.delete(name);
    return readsAny ? { part, given } : { part, given, read, queried };
  }

  #written(before: Written, writtenBy: (rule: Rule) => Series[] | undefined): Written {
    const written: Written = new Map();
    for (const rule of this.#readByRules) {
      const signature = this.#signatures.get(rule);
      if (!signature) continue;
      const series = before.has(signature) ? undefined : writtenBy(rule);
      const packed = series ? packSeries(series) : before.get(signature);
      if (packed) written.set(signature, packed);
    }
    return written;
  }

  #keep(entry: CacheEntry, kept: Kept, found: Map<Rule, AlertInterval[]>): void {
    const current = new Map<string, AlertInterval[]>();
    for (const [rule, signature] of this.#signatures)
      if (signature) current.set(signature, found.get(rule) ?? kept.alerts.get(signature)!);
    const old = [...kept.alerts].filter(([signature]) => !current.has(signature)).slice(-OLD_RULES_KEPT);
    writeEntry(entry, serialize({ ...kept, alerts: new Map([...old, ...current]) } satisfies Kept));
  }
}
