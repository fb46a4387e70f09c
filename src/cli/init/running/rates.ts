// The server's traffic and health checks, from the last hour of its counters.

import { formatDuration, SECOND } from "../../../base/duration.js";
import { instantQuery } from "../../../prometheus/api/inventory.js";
import type { Api } from "../../../prometheus/api/request.js";
import { formatLabelName, formatLabels } from "../../../prometheus/promql/labels.js";
import { type Exposition, type SampledFamily, sampledLabelValues } from "../../../prometheus/scrape/exposition.js";
import { guessKind, guessLayer, guessWhen } from "../guess-metric.js";
import type { RunningJob } from "./targets.js";

export interface Rates {
  /** Such as "1h". */
  window: string;
  /** What seems to count tool calls, and how many a second it counted over all replicas. */
  calls?: { family: string; rate: number } | undefined;
  /** Health checks and scrapes a minute, on each replica. */
  background?: { family: string; rate: number } | undefined;
}

/** Fewer scrapes give no reliable rate. */
const FEWEST_SCRAPES = 10;
const HEALTH_PATH = /^\/.*\b(health\w*|live(z|ness)?|read(yz?|iness)|ping|status)\b/i;
const METRICS_PATH = /^\/.*\b(metrics|prometheus)\b/i;

export async function readRates(api: Api, job: RunningJob, sample: Exposition): Promise<Rates | undefined> {
  const { history, groups, interval, own } = job;
  if (history.scrapes < FEWEST_SCRAPES || !interval) return undefined;
  const window = formatDuration(Math.floor(history.span / SECOND) * SECOND);
  const { common, instances } = groups[0]!;
  const shared = groups.length > 1 ? common : { ...own, job: job.job };
  const rates = ({ name, type }: SampledFamily, by: string) => {
    const series = formatLabels({
      ...shared,
      __name__: type === "histogram" || type === "summary" ? `${name}_count` : name,
    });
    return instantQuery(api, `sum by (${by}) (rate(${series}[${window}]))`);
  };

  const counter = counting(sample, "handler").sort((a, b) => Number(namesTool(b)) - Number(namesTool(a)))[0];
  const [all] = counter ? await rates(counter, "") : [];
  const calls = all && all.value > 0 ? { family: counter!.name, rate: all.value } : undefined;

  // Only a label with the path tells a health check from a call.
  const [checks] = counting(sample, "http").flatMap((family) =>
    [...sampledLabelValues(family)].flatMap(([label, values]) =>
      values.some((value) => HEALTH_PATH.test(value)) ? { family, label } : [],
    ),
  );
  if (!checks) return { window, calls };
  const byPath = await rates(checks.family, formatLabelName(checks.label));
  const ofEach = (path: RegExp): number =>
    byPath.filter((one) => path.test(one.labels[checks.label] ?? "")).reduce((sum, { value }) => sum + value, 0) /
    instances.length;
  const scrapes = Math.max(ofEach(METRICS_PATH), SECOND / interval);
  return { window, calls, background: { family: checks.family.name, rate: 60 * (ofEach(HEALTH_PATH) + scrapes) } };
}

/** The families that seem to count every request at this layer, whatever its outcome. */
function counting(sample: Exposition, layer: string): SampledFamily[] {
  return [...sample.values()].filter(
    (family) =>
      family.series.length > 0 &&
      ["count", "time"].includes(guessKind(family) ?? "") &&
      guessLayer(family.name, sampledLabelValues(family)) === layer &&
      guessWhen(family.name, layer) === undefined,
  );
}

const namesTool = ({ name }: SampledFamily): boolean => /tool/i.test(name);

/** To three figures, in a unit in which it is at least 1. */
export function rateText(perSecond: number): string {
  const [unit, factor] = perSecond >= 1 ? ["s", 1] : perSecond >= 1 / 60 ? ["m", 60] : ["h", 3600];
  return `${Number((perSecond * factor).toPrecision(3))}/${unit}`;
}
