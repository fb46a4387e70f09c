import { countUpTo } from "../../../base/count-up-to.js";
import { formatDuration } from "../../../base/duration.js";
import { nearest } from "../../../base/suggest.js";
import type { Selector } from "../ast.js";
import { shifted } from "../engine/context.js";
import { storedBound } from "../floats.js";
import { formatSeries, labelValue, quote } from "../labels.js";
import { storedSpelling } from "../limits.js";
import { formatMatcher, matchesAll } from "../matchers.js";
import { LOOKBACK } from "../reads.js";
import { compileRegex } from "../regex.js";
import type { Series } from "../series.js";
import { because, type Explanation, lastTime, type QueryContext, sampleInterval, showList } from "./explanation.js";

type PlacedMatcher = Selector["matchers"][number];

function valuesOf(name: string, all: Series[]): string[] {
  return [...new Set(all.map(({ labels }) => labelValue(labels, name)))].filter((value) => value !== "");
}

function suggest(name: string, choices: string[]): string | undefined {
  const related = choices.filter((choice) => choice.includes(name) || name.includes(choice));
  const closest = [...new Set([...nearest(name, choices), ...related])].slice(0, 3);
  return closest.length > 0 ? `Did you mean ${closest.map(quote).join(" or ")}?` : undefined;
}

/** A bucket's bound that is there, but spelt another way. */
function otherSpelling(matcher: PlacedMatcher, values: string[]): Explanation | undefined {
  const stored = storedSpelling(matcher, values);
  if (stored === undefined) return undefined;
  const message = `${formatMatcher(matcher)} matches nothing: the bound is stored as ${matcher.name}=${quote(stored)}`;
  const isWhole = /^\d+\.0$/.test(storedBound(stored, 3));
  const hint = isWhole
    ? `Prometheus 3 adds ".0" to a whole bound. ${matcher.name}=~"${Number(stored)}([.]0)?" matches in both versions.`
    : `Labels are compared as text, so write ${matcher.name}=${quote(stored)}.`;
  return because("bound_spelling", matcher, message, hint);
}

/** `candidates` pass the matchers before this one. */
function whyRejected(matcher: PlacedMatcher, candidates: Series[], subject: string): Explanation {
  const { name, op, value } = matcher;
  const values = valuesOf(name, candidates);
  if (name === "__name__") {
    const message = op === "=" ? `there is no metric named ${value}` : `no metric matches ${formatMatcher(matcher)}`;
    return because("no_such_metric", matcher, message, suggest(value, values));
  }
  const nothing = `${formatMatcher(matcher)} matches nothing`;
  if (values.length === 0) {
    const names = [...new Set(candidates.flatMap(({ labels }) => Object.keys(labels)))].filter((n) => n !== "__name__");
    const hint =
      suggest(name, names) ?? (names.length > 0 ? `Its labels are ${showList(names.sort(), 10)}.` : undefined);
    return because("no_such_label", matcher, `${nothing}: ${subject} has no label ${name}`, hint);
  }
  const partly = op === "=~" ? values.find(compileRegex(value, { anchored: false }).test) : undefined;
  const anchoring =
    partly && `A pattern must cover the whole value, and this one matches only part of ${quote(partly)}.`;
  const message = `${nothing}: in ${subject}, ${name} is only ever ${showList(values.sort().map(quote), 12)}`;
  const hint = anchoring ?? (op === "=" ? suggest(value, values) : undefined);
  return otherSpelling(matcher, values) ?? because("no_such_label", matcher, message, hint);
}

function whyUnmatched({ name, matchers }: Selector, { store }: QueryContext): Explanation {
  const ordered = matchers.toSorted((a, b) => Number(b.name === "__name__") - Number(a.name === "__name__"));
  let candidates = store.all();
  const passed: string[] = [];
  for (const matcher of ordered) {
    const remaining = candidates.filter(({ labels }) => matchesAll([matcher], labels));
    if (remaining.length === 0) {
      const subject = (name ?? "") + (passed.length > 0 ? `{${passed.join(", ")}}` : "");
      return whyRejected(matcher, candidates, subject || "the data");
    }
    if (matcher.name !== "__name__" || matcher.op !== "=") passed.push(formatMatcher(matcher));
    candidates = remaining;
  }
  throw new Error("The selector matches a series.");
}

/** The time of the last sample that the grid's last step could have seen. */
function lastSeen({ times }: Series, selector: Selector, context: QueryContext): number {
  return times[countUpTo(times, lastTime(shifted(selector, context))) - 1] ?? -Infinity;
}

export function vanished(series: Series, selector: Selector, context: QueryContext): Explanation {
  const when = context.when(lastSeen(series, selector, context));
  const message = `${formatSeries(series.labels)} vanished: its last sample was ${when}`;
  const hint = "A comparison says nothing of a series that is gone. Add an alert on absent(), or on up == 0.";
  return { ...because("vanished", selector, message, hint), selector };
}

/** A series whose samples lie so far apart that an instant selector loses it between them. */
export function sparseSamples(selector: Selector, context: QueryContext): Explanation | undefined {
  for (const series of context.store.select(selector.matchers)) {
    const interval = sampleInterval(series) ?? 0;
    if (interval <= LOOKBACK) continue;
    const [gap, lookback, enough] = [interval, LOOKBACK, 2.5 * interval].map(formatDuration);
    const message = `${formatSeries(series.labels)} has a sample only every ${gap}, and drops out ${lookback} after each`;
    return {
      ...because("sparse_samples", selector, message, `Read it through last_over_time(…[${enough}]).`),
      selector,
    };
  }
  return undefined;
}

/** Why a selector, with or without a range, found no sample at any step. */
export function whyNoSamples(selector: Selector, context: QueryContext): Explanation {
  const matched = context.store.select(selector.matchers);
  if (matched.length === 0) return { ...whyUnmatched(selector, context), selector };
  const latest = matched.reduce((a, b) => (lastSeen(b, selector, context) > lastSeen(a, selector, context) ? b : a));
  if (lastSeen(latest, selector, context) > -Infinity) {
    const returns = latest.times.at(-1)! > lastTime(context.grid);
    return (returns && sparseSamples(selector, context)) || vanished(latest, selector, context);
  }
  const first = matched.reduce((least, { times }) => Math.min(least, times[0] ?? least), Infinity);
  const offset = selector.offset > 0 ? `, and the offset asks for ${formatDuration(selector.offset)} before` : "";
  const begins = first === Infinity ? "has no sample" : `has its first sample only ${context.when(first)}${offset}`;
  const message = `${formatSeries(latest.labels)} ${begins}`;
  return { ...because("no_samples", selector, message), selector };
}

/** The selector's series that were there shortly before or during the window, and were gone by its end. */
export function lostSeries(selector: Selector, context: QueryContext): Series[] {
  const reads = shifted(selector, context);
  const end = lastTime(reads);
  return context.store.select(selector.matchers).filter((series) => {
    const last = lastSeen(series, selector, context);
    const isGone = last <= end - LOOKBACK || series.staleAt?.some((time) => time > last && time <= end);
    return isGone && last >= reads.start - 2 * LOOKBACK && (sampleInterval(series) ?? 0) <= LOOKBACK;
  });
}
