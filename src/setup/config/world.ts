// How the server and its callers behave.

import { z } from "zod";
import type { Conduct } from "../../../fakes/definition.js";
import { conductShape } from "../../../fakes/definition.js";
import { HOUR, MINUTE, SECOND } from "../../base/duration.js";
import type { Family } from "../../model/metrics/family.js";
import type { Metrics } from "../../model/metrics/metrics.js";
import { hasProbe } from "../../model/metrics/metrics.js";
import { REFERENCE } from "../../model/metrics/reference.js";
import type { Declaration } from "./declaration.js";
import type { ConfigSection } from "./keys.js";
import { guessKey, positiveDuration } from "./keys.js";
import { withOtherTraffic } from "./other-traffic.js";

/** Calls a second. */
export const DEFAULT_RATE = 2;

export const MOST_REPLICAS = 20;

const PER = { s: SECOND, sec: SECOND, second: SECOND, m: MINUTE, min: MINUTE, minute: MINUTE, h: HOUR, hour: HOUR };
const RATE = new RegExp(`^(\\d+(?:\\.\\d+)?) ?/ ?(${Object.keys(PER).join("|")})$`);
const NOT_A_RATE = "expected calls with their unit, such as 2/s or 30/m";

export const rateSchema = z
  .string(NOT_A_RATE)
  .regex(RATE, NOT_A_RATE)
  .transform((text) => {
    const [, calls, unit] = RATE.exec(text)!;
    return (Number(calls) * SECOND) / PER[unit as keyof typeof PER];
  })
  .refine((rate) => rate > 0 && rate <= 1e6, "must be above 0, and at most 1000000/s");

export const worldKeys = {
  traffic: z
    .strictObject({
      rate: rateSchema.optional().describe("Tool calls, such as 30/m. Default: 2/s."),
      latency: positiveDuration.optional().describe("A typical call's duration. Default: 80ms."),
      guess: guessKey,
      counted_by: z
        .string()
        .optional()
        .describe("The family from which `init` read the rate. `calibrate` checks that it counts every call."),
    })
    .optional()
    .describe("The server's load when healthy."),
  replicas: z
    .int()
    .min(1)
    .max(MOST_REPLICAS)
    .optional()
    .describe("The number of replicas, unless a scenario sets it. Default: that of `server`, or else 1."),
  background: z
    .union(
      [z.literal("none").transform(() => 0), rateSchema],
      "expected requests with their unit, such as 18/m, or none",
    )
    .optional()
    .describe(
      "Each replica's rate of health checks and scrapes, or `none`. Default: 12/m, or more if the sample shows more.",
    ),
  ...conductShape,
};

export interface WorldSettings {
  /** `rate` is calls a second. */
  traffic: { rate: number; latency: number };
  replicas?: number | undefined;
  behaviour: Conduct;
}

export function readWorld({ value }: ConfigSection<typeof worldKeys>): WorldSettings {
  const { traffic, replicas, dependency_timeout, dependency_errors, monitor_calls } = value;
  return {
    traffic: { rate: traffic?.rate ?? DEFAULT_RATE, latency: traffic?.latency ?? 80 },
    replicas,
    behaviour: { dependency_timeout, dependency_errors, monitor_calls },
  };
}

/** Adds what the metrics and their sample tell of the world: its other traffic, and whether its monitor makes calls. */
export function inWorld<Settings extends WorldSettings & { metrics: Metrics }>(
  written: { background?: number; metrics?: Record<string, Declaration> | null },
  settings: Settings,
): Settings {
  const { metrics, traffic, behaviour } = settings;
  const declarations = written.metrics ?? {};
  const monitor_calls = behaviour.monitor_calls ?? monitorCalls(metrics, Object.values(declarations));
  const families = withOtherTraffic(metrics, declarations, traffic.rate, written.background);
  return {
    ...settings,
    behaviour: { ...behaviour, monitor_calls },
    metrics: { ...metrics, families: withStoppedTools(families) },
  };
}

/** A tool that stops when it is cancelled may never count its request to a dependency. */
function withStoppedTools(families: Family[]): Family[] {
  if (!families.some(({ source, endsOnCancel }) => source === "handler" && endsOnCancel)) return families;
  return families.map((family) => (family.source === "dependency" ? { ...family, endsOnCancel: true } : family));
}

/** What the metrics show of it, if anything. Where no family is the monitor's, it makes no difference. */
function monitorCalls(metrics: Metrics, declarations: Declaration[]): boolean | undefined {
  const { sample } = metrics;
  if (!hasProbe(metrics) || declarations.some(({ status }) => status === "synthetic_ok")) return true;
  const isSampled = ({ name }: Family): boolean => !!sample?.get(name)?.series.length;
  const ours = REFERENCE.filter((family) => family.source === "check" && isSampled(family));
  return ours.length === 0 ? undefined : ours.some(({ amount }) => amount === "synthetic_ok");
}
