// What one check yields, as plain data.
import type { Outcome } from "../protocol/outcome.js";
import type { StdioCounts } from "../protocol/stdio-transport.js";
import type { ProbeFindingKind } from "./finding.js";

/** The probe's client name, and the start of its User-Agent. Servers tell its traffic from the agents' by it. */
export const PROBE_NAME = "mcp-firedrill-probe";

/** Null means not checked, which is never green. */
export interface Statuses {
  live: boolean | null;
  ready: boolean | null;
  contract_ok: boolean | null;
  synthetic_ok: boolean | null;
}

/** One finished probe. */
export interface Check extends Statuses {
  type: "check";
  startedAt: number;
  vantage: string;
  outcome: Outcome;
  protocol: string | null;
  tools_digest: string | null;
  /** Why a status is false, in words that hold no secret. Never a label. */
  detail?: string;
  /** The kinds of what it noticed, in either attempt, whether or not a status is false for it. */
  findings?: ProbeFindingKind[];
  /** How the first attempt ended. It differs from `outcome` only after a retry. */
  firstOutcome?: Outcome;
  /** The size of the largest response. */
  responseBytes?: number;
  /** During this check. */
  stdio?: StdioCounts;
}

/** The probe saw the catalog differ from the one before. */
export interface CapabilityChange {
  type: "capability_change";
  change: "tool_added" | "tool_removed" | "schema_changed" | "description_changed";
}
