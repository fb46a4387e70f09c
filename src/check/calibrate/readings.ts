// What one family counted in each experiment, told apart from what moves anyway.

import { labelKey } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Experiment, Interval, Measurements, PagedFamily, Rise, Trial } from "./experiment.js";
import { isCounting } from "./ledger.js";

/** `odd` is a rise that is neither nothing nor one for each request. `drowned` is one that other traffic could explain. */
export type Reading = { experiment: Experiment } & (
  | { is: "nothing" | "drowned" }
  | { is: "odd"; rise: number }
  /** `mean` is of a histogram's observations, if no other request was among them. */
  | { is: "counted"; labels: Labels; mean: number | undefined; isExact: boolean }
);
export type Counted = Extract<Reading, { is: "counted" }>;

export const countedIn = (readings: Reading[]): Counted[] => readings.filter((one) => one.is === "counted");

interface Noise {
  /** What each round of our own scrapes adds. */
  perScrape: number;
  /** The rest, in all the idle time. */
  others: number;
}

/** Other traffic may exceed its allowance this often. That nearly always spoils a fit, rather than making a wrong one. */
const RISK = 0.0001;
/** A health check may be too rare for the idle time to show it. */
const SECONDS_PER_STRAY = 5;

export function noiseOf(name: string, { idle, experiments, replicas }: Measurements): Map<string, Noise> {
  const keys = new Set(idle.flatMap(({ rises }) => [...(rises.get(name)?.keys() ?? [])]));
  return new Map(
    [...keys].map((key) => {
      const riseIn = ({ rises }: Interval): number => Math.abs(rises.get(name)?.get(key)?.count ?? 0);
      // A poller may happen to come once in each idle time, but our scrapes are in every experiment too.
      const rates = [...idle, ...experiments].map((one) => riseIn(one) / one.scrapes);
      const perScrape = Math.floor(Math.min(replicas, ...rates));
      return [key, { perScrape, others: idle.reduce((sum, one) => sum + riseIn(one) - perScrape * one.scrapes, 0) }];
    }),
  );
}

export function idleSeconds({ idle }: Measurements): number {
  return idle.reduce((sum, { seconds }) => sum + seconds, 0);
}

/** The most that a Poisson stream with this mean gives, but for the risk. */
function mostArrivals(mean: number): number {
  if (mean > 100) return Math.ceil(mean + 4 * Math.sqrt(mean));
  let [most, chance] = [0, Math.exp(-mean)];
  for (let below = chance; below < 1 - RISK; below += chance) chance *= mean / ++most;
  return most;
}

export function readingsOf(family: PagedFamily, measurements: Measurements): Reading[] {
  const noise = noiseOf(family.name, measurements);
  const isBusy = [...noise.values()].some(({ others }) => others > 0);
  const isDependencyBusy = measurements.idle.some(({ dependencyRequests }) => dependencyRequests);

  /** `besides` is the label set that counts a notification which went with each request. */
  const read = (experiment: Experiment, besides?: string): Reading[] => {
    const { trial, count, seconds, scrapes, dependencyRequests = 0 } = experiment;
    const rises = isCounting(family) ? experiment.rises : experiment.held;
    if (!rises) return [];
    // Others' calls fail with ours, in series that were still until then.
    const bystanders = isDependencyBusy && trial.startsWith("dependency") ? Math.max(0, dependencyRequests - count) : 0;
    const judged = [...(rises.get(family.name) ?? [])].map(([key, whole]) => {
      const rise = key === besides ? { ...whole, count: whole.count - count } : whole;
      const { perScrape = 0, others = 0 } = noise.get(key) ?? {};
      const ours = perScrape * scrapes;
      const mean = others && ((others + Math.sqrt(others) + 1) * seconds) / idleSeconds(measurements);
      const strays = isBusy || ours > 0 || family.before.get(key) ? 1 + Math.floor(seconds / SECONDS_PER_STRAY) : 0;
      const allowance = Math.max(mostArrivals(mean), strays) + bystanders;
      const [net, most] = others ? [rise.count, allowance + ours] : [rise.count - ours, allowance];
      return { rise, net, is: judge(net, count, most) };
    });
    const [hit, second] = judged.filter(({ is }) => is === "counted");
    const odd = second ?? judged.find(({ is }) => is === "odd");
    if (odd) return [isBusy ? { experiment, is: "drowned" } : { experiment, is: "odd", rise: total(judged) }];
    if (!hit) return [{ experiment, is: judged.some(({ is }) => is === "drowned") ? "drowned" : "nothing" }];
    const mean = hit.rise.count === count ? hit.rise.sum / count : undefined;
    return [{ experiment, is: "counted", labels: hit.rise.labels, mean, isExact: hit.net === count }];
  };

  const [notification] = measurements.experiments.flatMap((one) => (one.trial === "notification" ? read(one) : []));
  return measurements.experiments.flatMap((experiment): Reading[] => {
    if (experiment.trial === "notification") return [];
    if (experiment.trial !== "cancellation") return read(experiment);
    if (notification?.is !== "counted" && notification?.is !== "nothing") return [];
    return read(experiment, notification.is === "counted" ? labelKey(notification.labels) : undefined);
  });
}

/** Other traffic only adds, so a rise of less than `count` is not ours. */
function judge(rise: number, count: number, allowance: number): Reading["is"] {
  if (!Number.isInteger(rise) || Math.abs(rise) > count + allowance) return "odd";
  if (rise < count) return Math.abs(rise) <= allowance ? "nothing" : "odd";
  // Where ours could have hidden twice over, a rise that stands out is as likely a burst of others'.
  return rise > allowance && allowance < 2 * count ? "counted" : "drowned";
}

function total(judged: { rise: Rise; net: number }[]): number {
  return judged.reduce((sum, { net }) => sum + net, 0);
}

/** Undefined if the experiment was drowned, or not made. */
export function readingFor(readings: Reading[], trial: Trial): Reading | undefined {
  return readings.find(({ experiment, is }) => experiment.trial === trial && is !== "drowned");
}

/** Equal for two experiments that a family counted alike. Undefined for one that was drowned, or not made. */
export function countedAs(readings: Reading[], trial: Trial): string | undefined {
  const reading = readingFor(readings, trial);
  return reading?.is === "counted" ? labelKey(reading.labels) : reading?.is;
}
