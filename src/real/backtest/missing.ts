// A selector that matched nothing may have met a quiet week, or a metric that this history doesn't have.

import { MINUTE } from "../../base/duration.js";
import { lengthOf, type Period } from "../../base/period.js";
import type { BlindReason, Version } from "../../check/backtest/replay.js";
import { listSeries, timesWithSeries } from "../../prometheus/api/history.js";
import { type Api, ApiError } from "../../prometheus/api/request.js";
import { descendants } from "../../prometheus/promql/ast.js";
import { matchesAll } from "../../prometheus/promql/matchers.js";
import { findProducers } from "../../prometheus/rules/dependencies.js";
import type { Reading } from "./feed.js";
import { isAlertState, type Use } from "./reads.js";

/** These say whose series it is. Other labels, such as a status, may rightly never have had a value. */
const TARGET_LABELS = ["__name__", "job", "instance", "namespace", "cluster"];
const LISTED = 1000;
const LOOKS = 20;

/** For how much of a period's start a rule may lack its past. */
export const graceOf = (period: Period): number => Math.max(5 * MINUTE, lengthOf(period) / 100);

export const textOf = ({ rule, selector }: Use): string => rule.text.slice(selector.from, selector.to);

/** Its alert fires for want of the series, so that can't go unnoticed. */
function isUnderAbsent({ rule, selector }: Use): boolean {
  return descendants(rule.expr).some(
    (part) => part.kind === "call" && part.name.startsWith("absent") && descendants(part).includes(selector),
  );
}

/** `period` is the part that has history. `unmatched` is no blind spot: the metric is there, and the case never arose. */
export async function whatIsMissing(
  use: Use,
  { seen }: Reading,
  period: Period,
  { config, ruleSet }: Version,
  api: Api,
): Promise<(Period & { reason: BlindReason }) | "unmatched" | undefined> {
  const { matchers, selector, rule } = use;
  const metric = selector.name;
  const isExcused = isAlertState(metric) || isUnderAbsent(use) || findProducers(ruleSet, selector).length > 0;
  if (isExcused || !descendants(rule.expr).includes(selector)) return undefined;
  const firstAt = [...seen.values()].reduce(
    (first, { labels, firstAt }) => (firstAt < first && matchesAll(matchers, labels) ? firstAt : first),
    Number.POSITIVE_INFINITY,
  );
  const isUnmatched = firstAt > period.to;
  if (firstAt <= period.from + graceOf(period)) return undefined;
  if (metric !== undefined && config.metrics.isAbsent?.(metric)) return isUnmatched ? "unmatched" : undefined;

  const whose = [...TARGET_LABELS, ...Object.keys(config.stack.target), ...config.serverLabels];
  const wider = matchers.filter(({ name }) => whose.includes(name));
  const family = wider.some((one) => !one.test("")) ? wider : matchers;
  const about = { selector: textOf(use), metric };
  try {
    const before = { from: period.from, to: Math.min(firstAt, period.to) };
    const step = Math.ceil(lengthOf(before) / LOOKS);
    const isNarrowed = family.length < matchers.length;
    const [familyAt = firstAt] = isNarrowed ? await timesWithSeries(api, family, before, step) : [];
    if (familyAt > period.to) return { ...period, reason: { kind: "no_series", ...about } };
    if (familyAt > period.from + Math.max(graceOf(period), 2 * step))
      return { from: period.from, to: familyAt, reason: { kind: "late_series", ...about } };
    if (!isUnmatched) return undefined;
    const { data } = await listSeries(api, family, period, LISTED);
    const label = matchers.find(({ name, test }) => !test("") && !data.some((labels) => labels[name]))?.name;
    return label === undefined || data.length >= LISTED
      ? "unmatched"
      : { ...period, reason: { kind: "no_label", ...about, label } };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { ...period, reason: { kind: "unread", ...about, why: error.message } };
  }
}
