import type { CatalogFinding, CatalogFindingKind } from "../catalog/finding.js";
import type { WireFlaw } from "../protocol/response.js";

/** What side checks can find. None of these makes a status false. */
export const SIDE_FINDINGS = [
  "auth_discovery_broken",
  "session_unrecoverable",
  "false_version_claim",
  "newer_version_refused",
  "unstable_order",
] as const;

/** A closed set, so that it is safe in a metric label. docs/guides/probe.md and contracts.md list them. */
export type ProbeFindingKind =
  | CatalogFindingKind
  | WireFlaw
  | "protocol_downgrade"
  | "retried"
  | "cache_hints_missing"
  | "null_cursor"
  | "off_schema"
  | "list_failed"
  | "client_incompatible"
  | "over_size_budget"
  | "endless_progress"
  | "sse_buffered"
  | "answers_crossed"
  | "auth_error_in_result"
  | "token_unavailable"
  | "fresh_token_refused"
  | (typeof SIDE_FINDINGS)[number];

/** `blocking` means that a status is false for it. */
export interface ProbeFinding extends Omit<CatalogFinding, "kind"> {
  kind: ProbeFindingKind;
}
