import { labelKey, labelValue } from "./labels.js";
import { type Matcher, matchesAll } from "./matchers.js";
import type { Labels, Series } from "./series.js";

/** At an equal time the first series' sample stays, as Prometheus refuses a second one. */
function merge(first: Series, second: Series): Series {
  const times = new Float64Array(first.times.length + second.times.length);
  const values = new Float64Array(times.length);
  let length = 0;
  for (let a = 0, b = 0; a < first.times.length || b < second.times.length; length++) {
    const [timeA, timeB] = [first.times[a] ?? Infinity, second.times[b] ?? Infinity];
    times[length] = Math.min(timeA, timeB);
    values[length] = timeA <= timeB ? first.values[a]! : second.values[b]!;
    if (timeA <= timeB) a++;
    if (timeB <= timeA) b++;
  }
  const staleAt = [...(first.staleAt ?? []), ...(second.staleAt ?? [])].sort((a, b) => a - b);
  return { labels: first.labels, times: times.subarray(0, length), values: values.subarray(0, length), staleAt };
}

/** Series by metric name, held by reference. A store with a parent adds to it without changing it. */
export class Store {
  readonly #byName = new Map<string, Map<string, Series>>();
  readonly #parent: Store | undefined;

  constructor(series: Iterable<Series> = [], parent?: Store) {
    this.#parent = parent;
    for (const each of series) this.add(each);
  }

  /** A series with the labels of one that is already here is merged with it. */
  add(series: Series): void {
    const name = labelValue(series.labels, "__name__");
    const key = labelKey(series.labels);
    let family = this.#byName.get(name);
    if (!family) {
      family = new Map();
      this.#byName.set(name, family);
    }
    const existing = family.get(key) ?? this.#parent?.get(series.labels);
    family.set(key, existing ? merge(existing, series) : series);
  }

  get(labels: Labels): Series | undefined {
    return this.#byName.get(labelValue(labels, "__name__"))?.get(labelKey(labels)) ?? this.#parent?.get(labels);
  }

  all(): Series[] {
    return this.select([]);
  }

  select(matchers: readonly Matcher[]): Series[] {
    const inherited = this.#parent?.select(matchers) ?? [];
    const onName = matchers.find((matcher) => matcher.name === "__name__");
    const isOneName = onName?.op === "=";
    const rest = isOneName ? matchers.filter((matcher) => matcher !== onName) : matchers;
    const own: Series[] = [];
    for (const name of isOneName ? [onName.value] : this.#byName.keys()) {
      const family = this.#byName.get(name);
      if (!family || (onName && !onName.test(name))) continue;
      for (const series of family.values()) if (matchesAll(rest, series.labels)) own.push(series);
    }
    if (own.length === 0) return inherited;
    return [...inherited.filter((series) => this.get(series.labels) === series), ...own];
  }
}
