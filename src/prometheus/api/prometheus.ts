// The part of Prometheus's HTTP API that Thanos and Mimir serve too.
import { z } from "zod";
import { SECOND } from "../../base/duration.js";
import { parseDocuments } from "../files/yaml.js";
import type { Labels } from "../promql/series.js";
import { type Api, ApiError, callApi, NoAnswer } from "./request.js";

export const labelSet = z
  .record(z.string(), z.string())
  .nullish()
  .transform((labels): Labels => labels ?? {});

export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);
}

/** A partial answer, which Thanos marks with a warning, could leave out the very alert that matters. */
export function whole<T>(data: z.ZodType<T>): z.ZodType<T> {
  const aboutTheQuery = z.string().startsWith("PromQL ");
  return z.object({ data, warnings: z.array(aboutTheQuery).nullish() }).transform((answer) => answer.data as T);
}

const alert = z.object({ labels: labelSet, annotations: labelSet, state: z.string() });
/** Thanos Ruler writes the key with a capital. */
const alerts = whole(
  z.union([
    z.object({ alerts: listOf(alert) }).transform((data) => data.alerts),
    z.object({ Alerts: listOf(alert) }).transform((data) => data.Alerts),
  ]),
);

const rule = z.object({
  type: z.string(),
  name: z.string(),
  query: z.string(),
  labels: labelSet,
  annotations: labelSet,
  /** Its `for`, in seconds, as is the next. */
  duration: z.number().optional(),
  keepFiringFor: z.number().optional(),
  health: z.string().optional(),
  lastError: z.string().optional(),
  lastEvaluation: z.string().optional(),
});
const group = z.object({ name: z.string().default(""), file: z.string().optional(), limit: z.number().optional() });
const rulesPage = whole(
  z.object({
    groups: listOf(group.extend({ interval: z.number(), rules: listOf(rule) })),
    groupNextToken: z.string().nullish(),
  }),
);
const MOST_PAGES = 1000;

export type ActiveAlert = z.output<typeof alert>;
/** `interval` is its group's, in milliseconds. */
export type LoadedRule = z.output<typeof rule> & { interval: number; group: z.output<typeof group> };

export function activeAlerts(api: Api): Promise<ActiveAlert[]> {
  return callApi(api, "/api/v1/alerts", alerts);
}

export async function loadedRules(api: Api): Promise<LoadedRule[]> {
  const loaded: LoadedRule[] = [];
  let query: Record<string, string> = {};
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const { groups, groupNextToken } = await callApi(api, "/api/v1/rules", rulesPage, { query });
    for (const { interval, rules, ...group } of groups)
      for (const one of rules) loaded.push({ ...one, interval: interval * SECOND, group });
    if (!groupNextToken) return loaded;
    // Prometheus takes a token only with a limit.
    query = { group_limit: String(Math.max(1, groups.length)), group_next_token: groupNextToken };
  }
  throw new ApiError(`/api/v1/rules has more than ${MOST_PAGES} pages`);
}

/** Whether an expression has any series now, which is when a rule would take it as true. */
export async function hasSeries(api: Api, query: string): Promise<boolean> {
  const vector = whole(z.object({ resultType: z.literal("vector"), result: listOf(z.unknown()) }));
  return (await callApi(api, "/api/v1/query", vector, { query: { query } })).result.length > 0;
}

export function labelValues(api: Api, name: string): Promise<string[]> {
  return callApi(api, `/api/v1/label/${encodeURIComponent(name)}/values`, whole(listOf(z.string())));
}

/** What it adds to each alert that it sends. Only Prometheus itself tells. */
export async function externalLabels(api: Api): Promise<Labels> {
  try {
    const { yaml } = await callApi(api, "/api/v1/status/config", whole(z.object({ yaml: z.string() })));
    const [config] = parseDocuments({ file: "prometheus.yml", text: yaml });
    return labelSet.parse(config?.at("global", "external_labels").value);
  } catch (error) {
    if (error instanceof NoAnswer) throw error;
    return {};
  }
}
