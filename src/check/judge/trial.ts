// All that the judge is given. It is plain data, and holds no series, so a real stack can supply it too.

import type { Place, Problem } from "../../base/problem.js";
import type { Verdict } from "../../mcp/catalog/verdict.js";
import type { Statuses } from "../../mcp/probe/check.js";
import type { Outcome } from "../../mcp/protocol/outcome.js";
import type { Timeline } from "../../prometheus/timeline.js";
import type { Config } from "../../setup/config/config.js";
import type { Plan, Urgency } from "../../setup/scenario/plan.js";
import type { Exposure } from "./secrets.js";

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

/** Why nothing fired, where that is known. */
export interface Silence {
  /** No series differs from the twin's. */
  unchanged: boolean;
  /** Why the outcome can't be known, as when a rule that might have fired lacks an input from elsewhere. */
  unknowable?: string;
  /** The index of that rule. */
  starved?: number;
}

/** A rule about our target that we can't evaluate, so that its silence proves nothing. */
export interface Doubt {
  alert: string;
  urgency: Urgency;
  detail: Problem;
}

export interface PanelView {
  shows: boolean;
  /** What moved, or why nothing did. */
  message: string;
  place?: Place;
}

/** One plan, played out once. */
export interface Trial {
  plan: Plan;
  /** The scenario's time 0, in Unix milliseconds. */
  start: number;
  seen: Seen;
  timeline: Timeline;
  /** The alerts of the same set-up with no fault and no change, on the same clock. */
  twin: Timeline["episodes"];
  /** False without an Alertmanager config: the chain then ends at the rule. */
  routed: boolean;
  /** The rules about other things. They neither pass nor fail a scenario. */
  outOfScope: ReadonlySet<number>;
  doubts?: readonly Doubt[];
  /** By the expectation's index in the plan. */
  silences?: ReadonlyMap<number, Silence>;
  /** By title. A panel that is missing here was not observed. */
  panels?: ReadonlyMap<string, PanelView>;
  /** The time of the week, where rules or routes depend on it. */
  period?: string;
}
