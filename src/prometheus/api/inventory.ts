// What a running Prometheus scrapes and stores. Thanos, Mimir and VictoriaMetrics answer only some of this.

import { z } from "zod";
import { MINUTE, SECOND } from "../../base/duration.js";
import { parseDocuments, type Yaml } from "../files/yaml.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";
import { fetchBulk, Refusal } from "./bulk.js";
import { labelSet, listOf, whole } from "./prometheus.js";
import { type Api, ApiError, NoAnswer } from "./request.js";

async function read<T>(api: Api, name: string, data: z.ZodType<T>, query: Record<string, string> = {}): Promise<T> {
  const path = `/api/v1/${name}`;
  const { body } = await fetchBulk(api, path, { query });
  try {
    // VictoriaMetrics marks a partial answer in a field of its own.
    return whole(data).parse(z.looseObject({ isPartial: z.literal(false).optional() }).parse(JSON.parse(String(body))));
  } catch {
    throw new ApiError(`${path} answered in part, or with something other than this API's JSON`);
  }
}

/** Undefined if this API doesn't offer it. One that fails to answer may well offer it, so that is an error. */
export function ifOffered<T>(answer: Promise<T>): Promise<T | undefined> {
  return answer.catch((error) => {
    const isFailure =
      error instanceof NoAnswer || (error instanceof Refusal && [429, 500, 502, 503, 504].includes(error.status));
    if (!(error instanceof ApiError) || isFailure) throw error;
    return undefined;
  });
}

export interface StoredSeries {
  labels: Labels;
  value: number;
}

const point = z.tuple([z.number(), z.string()]);

/** Native histograms have no plain value, and are left out. */
export async function instantQuery(api: Api, query: string): Promise<StoredSeries[]> {
  const vector = z.object({ result: listOf(z.object({ metric: labelSet, value: point.optional() })) });
  const { result } = await read(api, "query", vector, { query, partial_response: "false" });
  return result.flatMap(({ metric, value }) =>
    value ? { labels: metric, value: Number(value[1].replace("Inf", "Infinity")) } : [],
  );
}

/** When the first series that a range selector gives was sampled, in milliseconds. */
export async function sampleTimes(api: Api, range: string): Promise<number[]> {
  const matrix = z.object({ result: listOf(z.object({ values: listOf(point).optional() })) });
  const { result } = await read(api, "query", matrix, { query: range, partial_response: "false" });
  return (result[0]?.values ?? []).map(([seconds]) => Math.round(seconds * SECOND));
}

/** It reads the index, and no sample. Prometheus may add jobs that went away in the last hours. */
export function recentJobs(api: Api): Promise<string[]> {
  const start = String(Math.floor((Date.now() - 10 * MINUTE) / SECOND));
  return read(api, "label/job/values", listOf(z.string()), { start });
}

export interface RunningPrometheus {
  /** Its prometheus.yml, with the defaults filled in, and without the jobs of `scrape_config_files`. */
  config: Yaml;
  major: PrometheusMajor;
  hasAlertmanager: boolean;
  lookback: string | undefined;
}

/**
 * Undefined unless it is Prometheus itself. Mimir's config is empty, and Mimir and VictoriaMetrics give versions of
 * their own.
 */
export async function runningPrometheus(api: Api): Promise<RunningPrometheus | undefined> {
  const status = await ifOffered(read(api, "status/config", z.object({ yaml: z.string() })));
  const [config] = parseDocuments({ file: "the running prometheus.yml", text: status?.yaml ?? "" });
  if (!config?.at("global", "evaluation_interval").value) return undefined;
  const build = await ifOffered(read(api, "status/buildinfo", z.object({ version: z.string() })));
  const major = /^[23](?=\.)/.exec(build?.version ?? "")?.[0];
  const sent = await ifOffered(read(api, "alertmanagers", z.object({ activeAlertmanagers: listOf(z.unknown()) })));
  if (!major || !sent) return undefined;
  const flags = await ifOffered(read(api, "status/flags", z.record(z.string(), z.string())));
  return {
    config,
    major: Number(major) as PrometheusMajor,
    hasAlertmanager: sent.activeAlertmanagers.length > 0,
    lookback: flags?.["query.lookback-delta"],
  };
}

const activeTarget = z.object({
  labels: labelSet,
  discoveredLabels: labelSet,
  scrapePool: z.string(),
  scrapeUrl: z.string(),
  scrapeInterval: z.string().optional(),
});
export type ActiveTarget = z.output<typeof activeTarget>;

/** Those of one job of prometheus.yml, or all. */
export async function activeTargets(api: Api, scrapePool?: string): Promise<ActiveTarget[]> {
  const query = { state: "active", ...(scrapePool !== undefined && { scrapePool }) };
  const answer = await ifOffered(read(api, "targets", z.object({ activeTargets: listOf(activeTarget) }), query));
  return answer?.activeTargets ?? [];
}

const metadata = z.object({ metric: z.string(), type: z.string(), help: z.string() });
export type FamilyMetadata = z.output<typeof metadata>;

/** What one target's page declares, with the families that have no series yet. */
export async function targetMetadata(api: Api, selector: string): Promise<FamilyMetadata[]> {
  return (await ifOffered(read(api, "targets/metadata", listOf(metadata), { match_target: selector }))) ?? [];
}
