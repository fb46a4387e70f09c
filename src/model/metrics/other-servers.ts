// The series of the other servers that share the stack. They stay healthy, and a rule may read them with ours.
import { HOUR } from "../../base/duration.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import type { Series } from "../../prometheus/promql/series.js";
import type { Recording } from "../recording.js";
import { type MeasureOptions, measure } from "./measure.js";
import type { Scraping } from "./metrics.js";

/** `healthy` has a healthy run of each of `metrics.others`. `duration` is that of our own run. */
export function withOtherServers(
  ours: Series[],
  healthy: readonly Recording[],
  { metrics: { others = [] } }: Scraping,
  { epoch, phase, past, uptime, count }: MeasureOptions,
  duration: number,
): Series[] {
  if (healthy.length === 0) return ours;
  // A healthy past repeats, so one that ends after our run covers it, however long that is.
  const ahead = duration + HOUR;
  const longer = (name: string): number | undefined => {
    const needed = past(name);
    return needed === undefined ? undefined : needed + ahead;
  };
  const options = { epoch: epoch + ahead, phase: phase - ahead, past: longer, uptime: uptime && uptime + ahead, count };
  const theirs = healthy.flatMap((recording, i) => measure(recording, recording, others[i]!, options));
  // What two servers declare alike, as of a gateway before both, is one series. Ours has the fault in it.
  return [...new Map([...theirs, ...ours].map((series) => [labelKey(series.labels), series])).values()];
}
