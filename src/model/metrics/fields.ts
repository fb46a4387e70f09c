// What a metric family may read of an exchange or an event.
import { VERDICTS } from "../../mcp/catalog/verdict.js";
import type { CapabilityChange, Check } from "../../mcp/probe/check.js";
import { ERROR } from "../../mcp/protocol/errors.js";
import { OUTCOMES } from "../../mcp/protocol/outcome.js";
import type { Approval, Audit, ExchangeKind, TargetState, ToolsOffered, WorkflowRun } from "../recording.js";

/** What is the same for everything that one exporter sees of one server. */
export interface ServerIdentity {
  server: string;
  environment: string;
}

/** An exchange or an event. A check is seen once for each of its findings by the families that ask for one. */
export type MetricInput = Partial<
  ExchangeKind &
    Omit<Check, "type" | "protocol"> &
    Untyped<CapabilityChange> &
    Untyped<Audit> &
    Untyped<ToolsOffered> &
    Untyped<WorkflowRun> &
    Untyped<Approval> &
    Untyped<TargetState> & { finding: string }
>;
type Untyped<T> = Omit<T, "type">;

type Value = string | number | boolean | null | undefined;

/** Fields that may stand in a label or a condition. None holds an id, a URI or free text. */
export const FIELDS = {
  server: (_, setting) => setting.server,
  environment: (_, setting) => setting.environment,
  actor: (seen) => seen.actor,
  method: (seen) => seen.method,
  tool: (seen) => seen.tool,
  outcome: (seen) => seen.outcome,
  cause: causeOf,
  verb: (seen) => seen.verb,
  http_status: (seen) => seen.httpStatus || "",
  http_class: (seen) => (seen.httpStatus ? `${Math.floor(seen.httpStatus / 100)}xx` : ""),
  error_code: (seen) => seen.errorCode || "",
  error_type: errorType,
  // An SDK refuses an unknown tool, or arguments that don't fit, before any of the team's code runs.
  refused: (seen) => (seen.outcome === "unknown_tool" || seen.errorCode === ERROR.invalidParams ? "yes" : "no"),
  mistake: (seen) => (isMistakenCall(seen) ? "yes" : "no"),
  protocol: (seen) => seen.protocol,
  transport: (seen) => seen.transport,
  replica: (seen) => seen.replica,
  dependency: (seen) => seen.dependency,
  client: (seen) => seen.client,
  workflow: (seen) => seen.workflow,
  vantage: (seen) => seen.vantage,
  live: (seen) => seen.live,
  ready: (seen) => seen.ready,
  contract_ok: (seen) => seen.contract_ok,
  synthetic_ok: (seen) => seen.synthetic_ok,
  finding: (seen) => seen.finding,
  change: (seen) => seen.change,
  verdict: (seen) => seen.verdict,
  decision: (seen) => seen.decision,
  deployment: (seen) => seen.deployment,
  region: (seen) => seen.region,
} satisfies Record<string, (seen: MetricInput, setting: ServerIdentity) => Value>;
export type Field = keyof typeof FIELDS;

export const CAUSES = [...OUTCOMES, "is_error", "unfit_arguments"];

/** The outcome, with two kinds of failure set apart that servers often count under values of their own. */
function causeOf({ outcome, errorCode, isReturned }: MetricInput): Value {
  if (outcome !== "unknown_tool" && errorCode === ERROR.invalidParams) return "unfit_arguments";
  return outcome === "tool_error" && isReturned ? "is_error" : outcome;
}

/** A call that the tool's handler refused. A timeout, an unknown tool or a refusal by HTTP status has its own outcome. */
export function mayBeMistake({ method, outcome, httpStatus = 0 }: MetricInput): boolean {
  return method === "tools/call" && (outcome === "tool_error" || outcome === "protocol_error") && httpStatus < 400;
}

function isMistakenCall(seen: MetricInput): boolean {
  return mayBeMistake(seen) && (seen.isMistake ?? seen.errorCode === ERROR.invalidParams);
}

const CALLERS_MISTAKES: readonly unknown[] = [
  ERROR.parse,
  ERROR.invalidRequest,
  ERROR.methodNotFound,
  ERROR.invalidParams,
  ERROR.resourceNotFound,
];

/** By OpenTelemetry's conventions, a server that refuses such a request has not failed. */
export function isCallersMistake({ outcome, errorCode, isMistake }: MetricInput): boolean {
  return isMistake ?? (outcome !== "tool_error" && CALLERS_MISTAKES.includes(errorCode));
}

/** OpenTelemetry's `error.type`. Its instrumentation reads the message's envelope, and never judges a result. */
export function errorType(seen: MetricInput): Value {
  const { layer, outcome, errorCode, httpStatus = 0 } = seen;
  // An HTTP server reads no message, and only a 5xx is its error.
  if ((layer === "http" || layer === "edge") && httpStatus) return httpStatus >= 500 ? httpStatus : "";
  if (layer === "handler" && isCallersMistake(seen)) return "";
  if (errorCode && outcome !== "tool_error") return errorCode;
  if (httpStatus >= 400) return httpStatus;
  if (outcome === "ok" || outcome === "invalid_result" || outcome === "wrong_answer") return "";
  if (layer === "dependency") return outcome === "dependency_timeout" ? "timeout" : outcome;
  return outcome === "unknown_tool" || outcome === "dependency_timeout" ? "tool_error" : outcome;
}

const CHANGES: CapabilityChange["change"][] = ["tool_added", "tool_removed", "schema_changed", "description_changed"];

/** The fields whose every value is known beforehand. */
export const CLOSED: Partial<Record<Field, readonly string[]>> = {
  outcome: OUTCOMES,
  verdict: VERDICTS,
  change: CHANGES,
};

export const FAILURES = OUTCOMES.filter((outcome) => outcome !== "ok");

/** An HTTP request that was cut before any status line is in no access log. */
export const ANSWERED = ["1xx", "2xx", "3xx", "4xx", "5xx"];

/** The numbers in an event. Null or undefined means that this event doesn't say. */
export const AMOUNTS = {
  live: (seen) => seen.live,
  ready: (seen) => seen.ready,
  contract_ok: (seen) => seen.contract_ok,
  synthetic_ok: (seen) => seen.synthetic_ok,
  up: (seen) => seen.up,
  tools: (seen) => seen.count,
  response_bytes: (seen) => seen.responseBytes,
  attempts: (seen) => seen.attempts,
  billed_units: (seen) => seen.billedUnits,
  extra_turns: (seen) => seen.extraTurns,
  stdio_starts: (seen) => seen.stdio?.starts,
  stdio_exits: (seen) => seen.stdio?.exits,
  stderr_bytes: (seen) => seen.stdio?.stderrBytes,
} satisfies Record<string, (seen: MetricInput) => Exclude<Value, string>>;

export function readField(field: Field, seen: MetricInput, setting: ServerIdentity): string {
  return String(FIELDS[field](seen, setting) ?? "");
}

/** The field that `$name` stands for, or undefined if the text is a constant. */
export function fieldNamedBy(text: string): Field | undefined {
  return text.startsWith("$") && Object.hasOwn(FIELDS, text.slice(1)) ? (text.slice(1) as Field) : undefined;
}
