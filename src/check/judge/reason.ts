// What a check found, as data. Moments are Unix milliseconds, and durations milliseconds.

import type { Statuses } from "../../mcp/probe/check.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { RuleFailure } from "../../prometheus/timeline.js";
import type { Disturbance, Owner, SecretLocation, Urgency } from "../../setup/scenario/plan.js";
import type { Leak, SecretSink } from "./exposure.js";

/** An annotation or label that `carries` asks for, and what the alert had instead. */
export type Lack = { name: string } & (
  | { kind: "missing" }
  | { kind: "other_value"; wanted: string; found: string | undefined }
  | { kind: "broken_template"; found: string }
);

/** On whether the right owner was told. */
export type ToldReason =
  | { kind: "arrived"; after: number; isInferred: boolean; resolvedAfter?: number; exceptOn?: string }
  | { kind: "incomplete"; lacks: Lack[] }
  | { kind: "unresolved"; resolvedAfter: number }
  | { kind: "arrived_late"; after: number }
  | { kind: "went_elsewhere"; receivers: string[] }
  | { kind: "never_heard"; dueAfter: number }
  | { kind: "fires_anyway"; inHealthyRun: boolean; hasOtherLabels: boolean }
  | { kind: "no_integration" | "never_arrived" | "fired_late" | "never_fired" | "metrics_unchanged" };

/** On whether anyone else was disturbed. */
export type QuietReason =
  | { kind: "quiet"; owner?: Owner; ticketsToo: boolean }
  | { kind: "fired"; urgency: Urgency; inHealthyRun: boolean }
  | { kind: "reached"; at: number }
  | { kind: "told_again"; at: number }
  | { kind: "shared_receiver"; receivers: string[] }
  | { kind: "reached_pager" | "paged_stranger" | "no_routes" | "told_once" };

/** On the dead man's switch. `silence` is the longest time without a beat. */
export type HeartbeatReason =
  | { kind: "heartbeat"; silence: number; every: number }
  | { kind: "heartbeat_unstated" | "no_heartbeat" | "heartbeat_disturbs" };

/** On the wire, the monitor and the dashboard. The expectation and the record hold the rest. */
export type ObservedReason =
  { kind: "status"; wrong: (keyof Statuses)[] } | { kind: "outcome" | "verdict" | "panel"; isMet: boolean };

/** On what every run must satisfy. */
export type RunReason =
  | { kind: "untouched"; disturbance: Disturbance }
  | { kind: "stack"; problem: StackProblem }
  | { kind: "rule_failed"; failure: RuleFailure }
  | { kind: "secret_unplanted"; carrier: SecretLocation }
  | { kind: "searched"; sink: SecretSink; count: number; leaks: Leak[] }
  | { kind: "no_alert_to_search" }
  // All that there is to say is in the check's caveats.
  | { kind: "caveat" };

export type CheckReason = ToldReason | QuietReason | HeartbeatReason | ObservedReason | RunReason;
