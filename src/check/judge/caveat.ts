// What a backend could not observe, or had to assume. The judge decides what each one costs.

import type { Place } from "../../base/problem.js";
import type { Statuses } from "../../mcp/probe/check.js";
import type { Urgency } from "../../setup/scenario/plan.js";

/** Why a real stack proves nothing about the rules, either way. */
export type StackFailure =
  | { kind: "prometheus_unread"; duration: number; error: string }
  | { kind: "scrapes_failed"; count: number }
  | { kind: "stack_gone"; error: string };

export type CaveatReason =
  // Any backend that evaluates the user's rule files. `rule` is an index into the rule set.
  | { kind: "native_histogram"; alert: string; rule: number }
  | { kind: "missing_input"; alert: string; selector: string; place: Place; isOfTarget: boolean }
  // The live backend.
  | (StackFailure & { inHealthyRun?: boolean })
  | { kind: "exporters_need_http" | "exporters_cannot_sign_in" }
  // A drill.
  | { kind: "aborted"; reason: string }
  | { kind: "own_traffic_only"; faults: string[] }
  | { kind: "not_evaluated"; alerts: string[] }
  | { kind: "alert_unmatched"; alert: string }
  | { kind: "time_limit"; limit: number }
  | { kind: "server_metrics"; alerts: string[]; metrics: string[] }
  | { kind: "no_webhook_receiver"; receiver: string }
  | { kind: "probe_lacks"; options: string[] }
  | { kind: PlainCaveatKind };

export type PlainCaveatKind =
  | "simulated_agents"
  | "simulated_monitor"
  | "real_traffic"
  | "no_urgent_rule"
  | "partial_fault"
  | "no_alertmanager"
  | "owner_unseen"
  | "no_webhook"
  | "due_is_enough"
  | "registry_unseen"
  | "dashboard_unseen"
  | "dependency_timeout_unseen"
  | "own_requests_only"
  | "probe_too_weak"
  | "probe_spared"
  | "no_check";

export interface Caveat {
  /**
   * What can't be relied on:
   * - `run`: anything at all;
   * - `failure`: a run that fails, though one that passes stands;
   * - `ending`: whatever was still undecided when the run was cut short;
   * - `cause`: that an alert came because of the fault;
   * - `silence`: that an expected alert didn't fire;
   * - `quiet`: that nobody was disturbed;
   * - `owner`: whose an alert is;
   * - `delivery`: that a notification which wasn't seen would have arrived;
   * - `observation`: that an expected status, outcome, verdict or panel didn't show.
   *
   * `assumed_delivery` is the opposite of `delivery`: a notification that was due counts as having arrived.
   */
  about:
    | "run"
    | "failure"
    | "ending"
    | "cause"
    | "silence"
    | "quiet"
    | "owner"
    | "delivery"
    | "assumed_delivery"
    | "observation";
  reason: CaveatReason;
  /** It concerns only the expectation with this index in the plan. */
  expectation?: number;
  /** It concerns only alerts of this urgency. */
  urgency?: Urgency;
  /** It concerns only this status of the probe. */
  status?: keyof Statuses;
}
