/** The times after `from`, up to and with `to`, in Unix milliseconds. */
export interface Period {
  from: number;
  to: number;
}

export const lengthOf = ({ from, to }: Period): number => to - from;

export const overlap = (a: Period, b: Period): boolean => a.from <= b.to && b.from <= a.to;

export const clip = (period: Period, { from, to }: Period): Period => ({
  from: Math.max(from, period.from),
  to: Math.min(to, period.to),
});

/** In order, with those that lie at most `slack` apart made one. */
export function joined(periods: readonly Period[], slack = 0): Period[] {
  const all: Period[] = [];
  for (const { from, to } of periods.toSorted((a, b) => a.from - b.from)) {
    const last = all.at(-1);
    if (last && from <= last.to + slack) last.to = Math.max(last.to, to);
    else all.push({ from, to });
  }
  return all;
}

/** It counts no moment twice. */
export const totalLength = (periods: readonly Period[]): number =>
  joined(periods).reduce((sum, one) => sum + lengthOf(one), 0);

/** The parts of `whole` that none of the periods covers. */
export function uncovered(whole: Period, periods: readonly Period[]): Period[] {
  const all = joined(periods);
  const gaps = [...all, undefined].map((next, i) => ({
    from: all[i - 1]?.to ?? whole.from,
    to: next?.from ?? whole.to,
  }));
  return gaps.map((gap) => clip(gap, whole)).filter((gap) => lengthOf(gap) > 0);
}

/** In equal pieces of at most this length. */
export function pieces(period: Period, longest: number): Period[] {
  const count = Math.ceil(lengthOf(period) / longest);
  const edge = (i: number): number => period.from + Math.round((lengthOf(period) * i) / count);
  return Array.from({ length: count }, (_, i) => ({ from: edge(i), to: edge(i + 1) }));
}

/** An RFC 3339 time, whose seconds may be left out, or a date, which begins at midnight UTC. */
export function parseTime(text: string): number | undefined {
  const match = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d))?$/i.exec(text);
  if (!match) return undefined;
  const [, date, time = "00:00", zone = "Z"] = match;
  const ms = Date.parse(`${date}T${time}${zone.toUpperCase()}`);
  // `Date` takes 30 February for a day in March.
  return Number.isNaN(ms) || !new Date(date!).toISOString().startsWith(date!) ? undefined : ms;
}

export const formatTime = (ms: number): string => new Date(ms).toISOString().replace(".000Z", "Z");
