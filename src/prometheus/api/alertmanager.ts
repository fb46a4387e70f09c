// Alertmanager's v2 API, and its own metrics.
import { z } from "zod";
import { type Matcher, matcher } from "../promql/matchers.js";
import type { RoutingConfig } from "../routing/config.js";
import { loadRouting } from "../routing/load.js";
import { parseExposition } from "../scrape/exposition.js";
import type { SampledSeries } from "../scrape/exposition-line.js";
import { labelSet } from "./prometheus.js";
import { type Api, callApi, sendTo } from "./request.js";

const names = z
  .array(z.string())
  .nullish()
  .transform((list) => list ?? []);

const routedAlert = z
  .object({
    labels: labelSet,
    receivers: z.array(z.object({ name: z.string() })),
    status: z.object({ silencedBy: names, inhibitedBy: names, mutedBy: names }),
  })
  .transform(({ labels, receivers, status }) => ({ labels, receivers: receivers.map(({ name }) => name), ...status }));

const silence = z.object({
  id: z.string(),
  createdBy: z.string(),
  comment: z.string(),
  endsAt: z.string(),
  status: z.object({ state: z.string() }),
  matchers: z.array(
    z
      .object({ name: z.string(), value: z.string(), isRegex: z.boolean(), isEqual: z.boolean().default(true) })
      .transform(({ name, value, isRegex, isEqual }) =>
        matcher(name, isRegex ? (isEqual ? "=~" : "!~") : isEqual ? "=" : "!=", value, false),
      ),
  ),
});

export type RoutedAlert = z.output<typeof routedAlert>;
export type Silence = z.output<typeof silence>;

export function routedAlerts(api: Api): Promise<RoutedAlert[]> {
  return callApi(api, "/api/v2/alerts", z.array(routedAlert));
}

/** The expired ones too, for as long as it keeps them. */
export function silences(api: Api): Promise<Silence[]> {
  return callApi(api, "/api/v2/silences", z.array(silence));
}

/** The requests to integrations that have ended, each retry included. `failed` are among `all`. */
export type RequestCounts = Record<"all" | "failed", SampledSeries[]>;

/** With the feature `receiver-name-in-metrics`, a family is absent until it first counts something. */
export async function requestCounts(api: Api): Promise<RequestCounts> {
  const text = await (await sendTo(api, "/metrics")).text();
  const families = parseExposition({ file: "Alertmanager's /metrics", text });
  const seriesOf = (name: string): SampledSeries[] => families.get(`alertmanager_notification_${name}`)?.series ?? [];
  return { all: seriesOf("requests_total"), failed: seriesOf("requests_failed_total") };
}

/** With its defaults merged in, and most of its secrets masked. */
export async function runningConfigText(api: Api): Promise<string> {
  const status = z.object({ config: z.object({ original: z.string() }) });
  return (await callApi(api, "/api/v2/status", status)).config.original;
}

/** The config that it is running, which may differ from any file. */
export async function runningRouting(api: Api): Promise<RoutingConfig> {
  return loadRouting(
    { file: "Alertmanager's running config", text: await runningConfigText(api) },
    { isRunning: true, arePlaceholdersFilled: true },
  );
}

/** Returns its id. */
export async function setSilence(api: Api, matchers: Matcher[], until: number, comment: string): Promise<string> {
  const body = {
    matchers: matchers.map(({ name, op, value }) => ({
      name,
      value,
      isRegex: op.endsWith("~"),
      isEqual: op.startsWith("="),
    })),
    // A start in the past means now on Alertmanager's own clock, however far ours is ahead of it.
    startsAt: new Date(0).toISOString(),
    endsAt: new Date(until).toISOString(),
    createdBy: "mcp-firedrill",
    comment,
  };
  const created = z.object({ silenceID: z.string() });
  return (await callApi(api, "/api/v2/silences", created, { verb: "POST", body })).silenceID;
}

export async function expireSilence(api: Api, id: string): Promise<void> {
  await callApi(api, `/api/v2/silence/${encodeURIComponent(id)}`, z.unknown(), { verb: "DELETE" });
}
