import { z } from "zod";
import { SECOND } from "../../input/duration.js";
import { parseFloat64 } from "../../promql/floats.js";
import { formatLabels } from "../../promql/labels.js";
import type { Labels, Series } from "../../promql/series.js";
import { callApi } from "../drill/api.js";
import { labelSet } from "../drill/prometheus.js";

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
