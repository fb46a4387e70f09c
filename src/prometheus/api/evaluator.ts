// How a running Prometheus evaluates rules. Thanos and the like tell little of that, so every part may be missing.

import { z } from "zod";
import { SECOND } from "../../base/duration.js";
import { parseDocuments, type Yaml } from "../files/yaml.js";
import type { PrometheusMajor } from "../promql/series.js";
import { type Api, ApiError, callApi } from "./request.js";

export interface RunningGroup {
  name: string;
  interval: number;
  lastEvaluation: number;
}

export interface Evaluator {
  /** Its prometheus.yml, with the defaults filled in. Only Prometheus itself has one. */
  config: Yaml | undefined;
  major: PrometheusMajor | undefined;
  groups: RunningGroup[];
}

const group = z.object({ name: z.string(), interval: z.number(), lastEvaluation: z.string() });

export async function describeEvaluator(api: Api): Promise<Evaluator> {
  const told = <T>(path: string, data: z.ZodType<T>, query = {}): Promise<T | undefined> =>
    callApi(api, `/api/v1/${path}`, z.object({ data }), { query }).then(
      (answer) => answer.data as T,
      (error) => (error instanceof ApiError ? undefined : Promise.reject(error)),
    );
  const document = z.string().transform((text) => parseDocuments({ file: "the running prometheus.yml", text })[0]);
  const [status, build, rules] = await Promise.all([
    told("status/config", z.object({ yaml: document })),
    told("status/buildinfo", z.object({ version: z.string() })),
    told("rules", z.object({ groups: z.array(group) }), { exclude_alerts: "true" }),
  ]);
  // Mimir answers with an empty config. It and VictoriaMetrics give versions of their own.
  const config = status?.yaml?.at("global").value ? status.yaml : undefined;
  const major = config && /^([23])\./.exec(build?.version ?? "")?.[1];
  const groups = (rules?.groups ?? []).map(({ name, interval, lastEvaluation }) => ({
    name,
    interval: interval * SECOND,
    lastEvaluation: Date.parse(lastEvaluation),
  }));
  return {
    config,
    major: major ? (Number(major) as PrometheusMajor) : undefined,
    groups: groups.filter(({ lastEvaluation }) => lastEvaluation > 0),
  };
}
