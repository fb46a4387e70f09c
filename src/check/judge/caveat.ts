// What a backend could not observe, or had to assume. The judge decides what each one costs.

import type { Place } from "../../base/problem.js";
import type { Statuses } from "../../mcp/probe/check.js";
import type { Untried } from "../../model/metrics/untried.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { Guess } from "../../setup/config/guess.js";
import type { Urgency } from "../../setup/scenario/plan.js";

/** Why a real stack proves nothing about the rules, either way. */
export type StackFailure =
  | { kind: "prometheus_unread"; duration: number; error: string }
  | { kind: "scrapes_failed"; count: number }
  | { kind: "stack_gone"; error: string };

/** A selector that an alert depends on, as its rule has it. */
export interface RuleSelector {
  alert: string;
  selector: string;
  place: Place;
}

export type CaveatReason =
  // Any backend that evaluates the user's rule files. `rule` is an index into the rule set.
  | { kind: "native_histogram"; alert: string; rule: number }
  | ({ kind: "missing_input" | "needs_absence"; isOfTarget: boolean } & RuleSelector)
  | ({ kind: "platform_unknown" | "probe_unknown" } & RuleSelector)
  | { kind: "guess"; guess: Guess; failsAtLowRate?: boolean }
  | { kind: "untried"; family: string; failure: Untried; place: Place }
  | { kind: "stack"; problem: StackProblem }
  | { kind: "thin_traffic"; calls: number }
  // The live backend.
  | (StackFailure & { inHealthyRun?: boolean })
  | { kind: "exporters_need_http" | "exporters_cannot_sign_in" }
  // A drill.
  | { kind: "aborted"; reason: string }
  | { kind: "own_traffic_only"; faults: string[] }
  | { kind: "odd_refusal"; fault: string; status: number }
  | { kind: "not_evaluated"; alerts: string[] }
  | { kind: "alert_unmatched"; alert: string }
  | { kind: "time_limit"; limit: number }
  | { kind: "server_metrics"; alerts: string[]; metrics: string[] }
  | { kind: "no_webhook_receiver"; receiver: string }
  | { kind: "integrations_failed" | "integrations_unanswered" | "integrations_unseen"; integrations: string[] }
  | { kind: "probe_lacks"; options: string[] }
  | { kind: PlainCaveatKind };

export type PlainCaveatKind =
  | "not_served"
  | "other_servers"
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
  | "heartbeat_unseen"
  | "dependency_timeout_unseen"
  | "own_requests_only"
  | "probe_too_weak"
  | "probe_spared"
  | "probe_not_spared"
  | "imitation_alert"
  | "spoilt_token"
  | "own_mix"
  | "earlier_fault"
  | "no_check";

export interface Caveat {
  /**
   * What can't be relied on:
   * - `run`: anything at all;
   * - `failure`: a run that fails, though one that passes stands;
   * - `alert`: that an alert which arrived here would really arrive;
   * - `ending`: whatever was still undecided when the run was cut short;
   * - `cause`: that an alert came because of the fault;
   * - `silence`: that an expected alert didn't fire;
   * - `quiet`: that nobody was disturbed;
   * - `owner`: whose an alert is;
   * - `delivery`: that a notification which wasn't seen would have arrived;
   * - `observation`: that an expected status, outcome, verdict or panel didn't show. That leaves it untested.
   *
   * `assumed_delivery` is the opposite of `delivery`: a notification that was due counts as having arrived.
   * `broken` is the certain form of `alert`: it would not arrive.
   */
  about:
    | "run"
    | "failure"
    | "alert"
    | "broken"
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
  /** It concerns only the alerts of these rules. */
  rules?: readonly number[] | undefined;
  /** It concerns only what is sent to these receivers. */
  receivers?: readonly string[] | undefined;
  /** It concerns only alerts of this urgency. */
  urgency?: Urgency;
  /** It concerns only this status of the probe. */
  status?: keyof Statuses;
}

/** The first caveat of this kind that lies on the way from a rule to a receiver. With neither, one that lies on all. */
export function caveatOnTheWay(
  caveats: readonly Caveat[],
  about: "alert" | "broken",
  rule: number | undefined,
  receiver: string | undefined,
): Caveat | undefined {
  return caveats.find(
    (caveat) =>
      caveat.about === about &&
      (caveat.rules?.includes(rule!) ?? true) &&
      (caveat.receivers?.includes(receiver!) ?? true),
  );
}
