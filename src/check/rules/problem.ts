import type { Place } from "../../base/problem.js";
import type { Comparison } from "../../prometheus/promql/ast.js";
import type { Span } from "../../prometheus/promql/error.js";
import type { Ceiling, ShortWindow } from "../../prometheus/promql/limits.js";

/** Something certain about one part of an expression. A `matcher` is as PromQL writes it; durations are milliseconds. */
export type Diagnosis =
  | { kind: "native_histogram"; metric: string }
  | { kind: "not_recorded"; metric: string; meant: string }
  | { kind: "no_such_metric"; metric: string; meant?: string }
  | { kind: "other_target"; metric: string; matcher: string; label: string; ours: string }
  | { kind: "no_target_label"; matcher: string; label: string }
  | { kind: "no_such_label"; metric: string; matcher: string; label: string; labels: string[] }
  | { kind: "no_such_value"; metric: string; matcher: string; label: string; values: string[]; spelling?: string }
  | { kind: "dropped"; metric: string; matcher?: string; by: Place }
  | { kind: "top_bucket"; op: Comparison; threshold: number; ceiling: Ceiling }
  | ({ kind: "short_window"; call: string; range: number; setting: Interval; interval: number } & ShortWindow)
  | { kind: "lifetime" }
  | { kind: "diluted"; label: string; ours: string; percent: number };

export type Interval = "scrape" | "evaluation";

export type ExprProblem = Diagnosis & { at: Span };

/** The place is in the alert's own rule, or in a recording rule that it depends on. */
export type RuleProblem = Diagnosis & { alert: string; place: Place };

/** Where what is tested differs from what is written. */
export type WiringProblem = { place: Partial<Place> } & (
  | { kind: "vmalert" }
  | { kind: "unevaluated"; name: string; reason: string }
  | { kind: "shorter_interval"; setting: Interval; interval: number; real: number }
);
