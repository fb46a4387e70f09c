import { z } from "zod";
import { SECOND } from "../../base/duration.js";
import { labelSet } from "../../prometheus/api/prometheus.js";
import { callApi } from "../../prometheus/api/request.js";
import { parseFloat64 } from "../../prometheus/promql/floats.js";
import { formatLabels } from "../../prometheus/promql/labels.js";
import type { Labels, Series } from "../../prometheus/promql/series.js";

const matrix = z.object({
  data: z.object({
    result: z.array(z.object({ metric: labelSet, values: z.array(z.tuple([z.number(), z.string()])) })),
  }),
});

/** The samples of a target that Prometheus holds of the time from `from` to `to`. */
export async function storedSeries(url: string, target: Labels, from: number, to: number): Promise<Series[]> {
  const query = { query: `${formatLabels(target)}[${to - from}ms]`, time: String(to / SECOND) };
  const { data } = await callApi({ url }, "/api/v1/query", matrix, { query });
  return data.result.map(({ metric, values }) => ({
    labels: metric,
    times: Float64Array.from(values, ([time]) => Math.round(time * SECOND)),
    values: Float64Array.from(values, ([, text]) => parseFloat64(text)!),
  }));
}
