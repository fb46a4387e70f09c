// A stack that faltered proves nothing about the rules, either way.
import { roughly } from "../../judge/ruling.js";
import type { Gap } from "../drill/alert-watch.js";
import { ApiError } from "../drill/api.js";
import type { Pages } from "./pages.js";
import { storedSeries } from "./team-series.js";

interface Played {
  /** Of Prometheus. */
  url: string;
  origin: number;
  duration: number;
  gaps: Gap[];
  pages: Pages;
  /** The shortest interval of any group of rules. */
  shortest: number;
}

export async function doubtOf({ url, origin, duration, gaps, pages, shortest }: Played): Promise<string | undefined> {
  const gap = gaps.find(({ from, to }) => to > origin && to - from > shortest);
  if (gap) return `Prometheus could not be read for ${roughly(gap.to - gap.from)}: ${gap.why}`;
  try {
    const ups = await Promise.all(
      pages.labels.map((labels) => storedSeries(url, { ...labels, __name__: "up" }, origin + 1, origin + duration)),
    );
    const failed = ups.flat().reduce((sum, { values }) => sum + values.filter((up) => up === 0).length, 0);
    const lost = failed - pages.refusals;
    return lost > 0 ? `${lost} scrapes of running targets failed, as they do on a machine that is too busy` : undefined;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return `Prometheus could not be read at the end: ${error.message}`;
  }
}
