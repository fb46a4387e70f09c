// What kube-state-metrics and blackbox_exporter say of the server's replicas.

import type { Matcher } from "../../prometheus/promql/matchers.js";
import { matchesAll } from "../../prometheus/promql/matchers.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { ScrapeColumn } from "./column.js";
import { columnValues, isRunning } from "./column.js";
import type { Metrics, PlatformSeries, Scraping } from "./metrics.js";
import type { ScrapedTarget, Scrapes } from "./scrapes.js";

/** Stands for the random part of a pod's name. */
const POD_HASH = "6d4cf56db6";

function podLabel({ labels }: PlatformSeries, index: number): string {
  return `${labels.pod}-${POD_HASH}-${String(index + 1).padStart(5, "x")}`;
}

function isOfPod({ follows }: PlatformSeries): boolean {
  return follows.startsWith("pod_");
}

export function platformColumns(
  { metrics: { platform = [] } }: Scraping,
  replicas: ScrapedTarget[],
  scrapes: Scrapes,
  past: (name: string) => number | undefined,
): ScrapeColumn[] {
  const running = (slot: number): number => replicas.filter(({ since }) => isRunning(since[slot]!)).length;
  const known = (slot: number): number => replicas.filter(({ since }) => !Number.isNaN(since[slot])).length;
  return platform.flatMap((series) => {
    const reach = past(series.labels.__name__!);
    if (reach === undefined) return [];
    const before = Math.ceil(reach / scrapes.interval) + 1;
    const column = (labels: Labels, valueAt: (slot: number) => number): ScrapeColumn => ({
      labels,
      values: columnValues(scrapes, before, valueAt),
      before,
      isServers: false,
    });
    if (isOfPod(series))
      return replicas.map(({ since, index }) =>
        column({ ...series.labels, pod: podLabel(series, index) }, (slot) => podValue(series, since, slot)),
      );
    return column(series.labels, (slot) => {
      if (series.follows === "desired") return known(slot);
      if (series.follows === "reachable") return Math.min(1, running(slot));
      return series.follows === "available" ? running(slot) : known(slot) - running(slot);
    });
  });
}

function podValue({ follows }: PlatformSeries, since: Float64Array, slot: number): number {
  if (Number.isNaN(since[slot])) return Number.NaN;
  if (follows === "pod_restarts") return new Set(since.subarray(0, slot + 1).filter(Number.isFinite)).size;
  return Number(isRunning(since[slot]!) === (follows === "pod_ready"));
}

/** `partly` means that the selector also asks for a label of which nothing is known. */
export function platformMatch(
  { platform = [] }: Metrics,
  matchers: readonly Matcher[],
): "fully" | "partly" | undefined {
  const candidates = platform
    .map((series) => (isOfPod(series) ? { ...series.labels, pod: podLabel(series, 0) } : series.labels))
    .filter((labels) => matchers.every(({ name, test }) => !Object.hasOwn(labels, name) || test(labels[name]!)));
  if (candidates.some((labels) => matchesAll(matchers, labels))) return "fully";
  return candidates.length > 0 ? "partly" : undefined;
}
