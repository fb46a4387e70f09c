// All that the judge is given. It is plain data, and holds no series, so every backend can supply it.

import type { Place } from "../../base/problem.js";
import type { Verdict } from "../../mcp/catalog/verdict.js";
import type { Statuses } from "../../mcp/probe/check.js";
import type { Outcome } from "../../mcp/protocol/outcome.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Timeline } from "../../prometheus/timeline.js";
import type { Config } from "../../setup/config/config.js";
import type { Plan } from "../../setup/scenario/plan.js";
import type { Caveat } from "./caveat.js";
import type { Exposure } from "./exposure.js";

export type Policy = Pick<Config, "page" | "ticket">;

/** What the wire and the monitor showed. */
export interface Seen {
  statuses: Statuses;
  /** Why the probe's check failed, if it did. */
  detail?: string;
  outcomes: Outcome[];
  verdict?: Verdict;
  verdictReason?: string;
  /** For each of the plan's disturbances, how many exchanges it altered. */
  touched: number[];
  /** Absent where the run was not traced. */
  exposure?: Exposure | undefined;
}

/** What a dashboard's panel drew during the fault. */
export type PanelView = { place?: Place } & (
  | { kind: "moved"; labels: Labels; healthy: number; faulty: number }
  | { kind: "query_fails"; error: string }
  | { kind: "no_query" | "no_data" | "unmoved" }
  /** It reads more of a recording rule's past than we evaluate. */
  | { kind: "too_long" }
);

/** One plan, played out once. */
export interface RunRecord {
  plan: Plan;
  /** The scenario's time 0, in Unix milliseconds. */
  start: number;
  seen: Seen;
  timeline: Timeline;
  /** The alerts of the same set-up with no fault and no change, on the same clock. */
  healthyAlerts: Timeline["alerts"];
  /** False without an Alertmanager config: the chain then ends at the rule. */
  routed: boolean;
  /** The rules about other things. They neither pass nor fail a scenario. */
  outOfScope: ReadonlySet<number>;
  /** False if no series differs from the healthy run's. Absent where that is not known. */
  metricsDiffer?: boolean;
  /** In the order in which they should be cited. */
  caveats: readonly Caveat[];
  /** By title. A panel that is missing here was not observed. */
  panels?: ReadonlyMap<string, PanelView>;
  /** The time of the week, where rules or routes depend on it. */
  period?: string;
  /** How long the processes had been counting at the start, where they were young. */
  uptime?: number | undefined;
}
