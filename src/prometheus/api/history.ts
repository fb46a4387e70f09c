// Queries about the past that Prometheus, Thanos, Mimir and VictoriaMetrics all answer.

import { z } from "zod";
import { SECOND } from "../../base/duration.js";
import type { Period } from "../../base/period.js";
import { parseFloat64 } from "../promql/floats.js";
import { formatMatcher, type Matcher } from "../promql/matchers.js";
import type { Labels, Series } from "../promql/series.js";
import { fetchBulk } from "./bulk.js";
import { labelSet } from "./prometheus.js";
import { type Api, ApiError } from "./request.js";
import type { SampleBuffer } from "./sample-buffer.js";

/** No downsampling, no cache, and an error in place of part of the answer: for Thanos, and for VictoriaMetrics. */
const EXACT = { partial_response: "false", max_source_resolution: "0s", deny_partial_response: "1", nocache: "1" };

export interface QueryResult<T> {
  data: T;
  /** It came with a warning, so some of it may be missing. */
  isPartial: boolean;
}

const envelope = z.object({
  status: z.literal("success"),
  data: z.unknown(),
  warnings: z.array(z.string()).nullish(),
  isPartial: z.boolean().optional(),
});

async function ask<T>(
  api: Api,
  path: string,
  query: Record<string, string>,
  shape: z.ZodType<T>,
): Promise<QueryResult<T> & { headers: Headers }> {
  const { headers, body } = await fetchBulk(api, path, { query: { ...query, ...EXACT } });
  try {
    const { data, warnings, isPartial = false } = envelope.parse(JSON.parse(body.toString()));
    const isWarned = (warnings ?? []).some((warning) => !warning.startsWith("PromQL "));
    return { data: shape.parse(data), isPartial: isPartial || isWarned, headers };
  } catch {
    throw new ApiError(`${path} answered with something other than this API's JSON`);
  }
}

const seconds = (time: number): string => (time / SECOND).toFixed(3);
const selectorOf = (matchers: readonly Matcher[]): string => `{${matchers.map(formatMatcher).join(",")}}`;

/** Points are many, so they are checked as they are used. */
const points = z.custom<[number, string][]>(Array.isArray);
const resultOf = (resultType: string) =>
  z
    .object({
      resultType: z.literal(resultType),
      result: z
        .array(z.object({ metric: labelSet, values: points.optional(), histograms: points.optional() }))
        .nullable(),
    })
    .transform(({ result }) => result ?? []);

const [vector, matrix] = [resultOf("vector"), resultOf("matrix")];
const labelSets = z
  .array(labelSet)
  .nullable()
  .transform((all) => all ?? []);

/** It reads only the index, so it may also list series that lie just outside the period. */
export function listSeries(
  api: Api,
  matchers: readonly Matcher[],
  { from, to }: Period,
  limit: number,
): Promise<QueryResult<Labels[]>> {
  const query = { "match[]": selectorOf(matchers), start: seconds(from), end: seconds(to), limit: String(limit) };
  return ask(api, "/api/v1/series", query, labelSets);
}

export interface QueriedSamples extends QueryResult<Series[]> {
  /** False if staleness markers were left out. */
  hasMarkers: boolean;
  hasHistograms: boolean;
}

/** Raw samples, by a range selector. */
export async function querySamples(
  api: Api,
  matchers: readonly Matcher[],
  samples: SampleBuffer,
): Promise<QueriedSamples> {
  const { from, to } = samples.period;
  const query = { query: `${selectorOf(matchers)}[${Math.ceil((to - from) / SECOND) + 1}s]`, time: seconds(to) };
  const { data, isPartial, headers } = await ask(api, "/api/v1/query", query, matrix);
  // VictoriaMetrics names its host in every answer. It stores no NaN but the markers, and shows those.
  const hasMarkers = headers.has("x-server-hostname");
  const series = data.flatMap(({ metric, values = [] }) => {
    for (const point of values) {
      const time = Math.round(point?.[0] * SECOND);
      const value = Number(point?.[1]) || parseFloat64(String(point?.[1]));
      if (value === undefined || !Number.isFinite(time)) throw new ApiError("/api/v1/query gave a malformed sample");
      if (hasMarkers && Number.isNaN(value)) samples.mark(time);
      else samples.add(time, value);
    }
    return samples.take(metric) ?? [];
  });
  return { data: series, isPartial, hasMarkers, hasHistograms: data.some(({ histograms }) => histograms?.length) };
}

/** The series that a rule would find at this time, and so are not stale. */
export async function freshSeries(api: Api, matchers: readonly Matcher[], at: number): Promise<QueryResult<Labels[]>> {
  const { data, isPartial } = await ask(
    api,
    "/api/v1/query",
    { query: selectorOf(matchers), time: seconds(at) },
    vector,
  );
  return { data: data.map(({ metric }) => metric), isPartial };
}

/** Of the times from `from` to `to`, a `step` apart, those at which any such series is fresh. */
export async function timesWithSeries(
  api: Api,
  matchers: readonly Matcher[],
  { from, to }: Period,
  step: number,
): Promise<number[]> {
  const query = {
    query: `count(${selectorOf(matchers)})`,
    start: seconds(from),
    end: seconds(to),
    step: seconds(step),
  };
  const { data } = await ask(api, "/api/v1/query_range", query, matrix);
  return data.flatMap(({ values = [] }) => values.map((point) => Math.round(point?.[0] * SECOND)));
}
