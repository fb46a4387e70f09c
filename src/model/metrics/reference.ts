// The `reference` profile: what our monitor and our wrappers export, and what monitoring/ reads.
import { declare, type Family } from "./family.js";
import { ANSWERED } from "./fields.js";

const SECONDS = ["0.01", "0.025", "0.05", "0.1", "0.25", "0.5", "1", "2.5", "5", "10", "30", "60"];
const BYTES = ["1024", "4096", "16384", "65536", "262144", "1048576", "4194304"];

/** The probe has families of its own, so that it neither dilutes nor feeds the agents' error ratios. */
const AGENTS = { actor: ["agent"] };

/** Labels named after the fields that they hold. */
const by = (...fields: string[]): Family["labels"] => Object.fromEntries(fields.map((field) => [field, `$${field}`]));

/** A caller's mistake is set apart, so that it spends none of the server's error budget. */
const outcome = { of: "mistake", cases: { yes: "caller_error" }, else: "$outcome" } as const;

/** One series for each process, from which pages take what is running, and where. */
const info = (name: string, exporter: Family["exporter"], subject: string, help: string): Family =>
  declare({ name, help, exporter, source: "target", measure: "last", labels: by(subject, "deployment", "region") });

const REASON_CLASSES = {
  auth_invalid_token: "invalid_token",
  auth_insufficient_scope: "insufficient_scope",
  forbidden: "forbidden",
};

const SERVER = [
  declare({
    name: "mcp_requests_total",
    help: "Requests that reached the MCP server's handlers.",
    source: "handler",
    measure: "count",
    where: AGENTS,
    labels: { ...by("server", "method", "tool"), outcome, ...by("protocol") },
  }),
  declare({
    name: "mcp_request_duration_seconds",
    help: "Time spent in the MCP server's handlers.",
    source: "handler",
    measure: "time",
    where: AGENTS,
    labels: { ...by("server", "method", "tool"), outcome },
    buckets: SECONDS,
  }),
  declare({
    name: "mcp_inflight_requests",
    help: "Requests that the handlers have taken and not yet answered.",
    source: "handler",
    measure: "inflight",
    where: AGENTS,
    labels: by("server", "method"),
  }),
  declare({
    name: "mcp_response_size_bytes",
    help: "Size of the handlers' answers.",
    source: "handler",
    measure: "size",
    where: AGENTS,
    labels: by("server", "method", "tool"),
    buckets: BYTES,
  }),
  declare({
    name: "mcp_http_requests_total",
    help: "HTTP requests that the server answered, by status.",
    source: "http",
    measure: "count",
    where: { ...AGENTS, http_class: ANSWERED },
    labels: { server: "$server", code: "$http_status" },
  }),
  declare({
    name: "mcp_auth_failures_total",
    help: "Requests refused for their credentials.",
    source: "http",
    measure: "count",
    where: { ...AGENTS, outcome: Object.keys(REASON_CLASSES) },
    labels: { server: "$server", reason_class: { of: "outcome", cases: REASON_CLASSES, else: "" } },
    zero: true,
  }),
  declare({
    name: "mcp_downstream_duration_seconds",
    help: "Time that tools spent waiting for a dependency.",
    source: "dependency",
    measure: "time",
    where: AGENTS,
    labels: { ...by("server", "dependency"), operation: "$method", outcome: "$outcome" },
    buckets: SECONDS,
  }),
  info("mcp_server_info", "server", "server", "1 for the deployment and the region of a server's process."),
];

const latest = (name: string, amount: Family["amount"], help: string, labels = by("server", "vantage")): Family =>
  declare({ name, help, source: "check", measure: "last", amount, labels });

const stdioTotal = (name: string, amount: Family["amount"], help: string): Family =>
  declare({ name, help, source: "check", measure: "count", amount, labels: by("server") });

export const MONITOR = [
  latest("mcp_live", "live", "1 if the server answered at all."),
  latest("mcp_ready", "ready", "1 if the server has what every request needs."),
  latest("mcp_synthetic_ok", "synthetic_ok", "1 if a safe, agent-like call gave the right answer."),
  latest("mcp_contract_match", "contract_ok", "1 if the catalog matches the manifest.", by("server", "environment")),
  latest("mcp_probe_response_bytes", "response_bytes", "Size of the largest response in the last check."),
  declare({
    name: "mcp_probes_total",
    help: "Checks that the monitor finished.",
    source: "check",
    measure: "count",
    labels: by("server", "vantage", "outcome"),
  }),
  declare({
    name: "mcp_probe_outcome",
    help: "1 for the outcome of the last check, and 0 for those seen before.",
    source: "check",
    measure: "state",
    labels: by("server", "vantage", "outcome"),
  }),
  declare({
    name: "mcp_probe_duration_seconds",
    help: "Time that a whole check took.",
    source: "check",
    measure: "time",
    labels: by("server", "vantage"),
    buckets: SECONDS,
  }),
  declare({
    name: "mcp_probe_protocol",
    help: "1 for the protocol version that the last check agreed on, and 0 for those seen before.",
    source: "check",
    measure: "state",
    labels: by("server", "vantage", "protocol"),
  }),
  declare({
    name: "mcp_contract_findings",
    help: "1 for each kind of finding in the last check, and 0 for those seen before.",
    source: "check",
    measure: "state",
    labels: { ...by("server", "vantage"), kind: "$finding" },
  }),
  declare({
    name: "mcp_protocol_downgrades_total",
    help: "Checks that had to settle for an older protocol version.",
    source: "check",
    measure: "count",
    where: { finding: ["protocol_downgrade"] },
    labels: by("server"),
  }),
  declare({
    name: "mcp_capability_changes_total",
    help: "Changes between one catalog that the monitor saw and the next.",
    source: "capability_change",
    measure: "count",
    labels: { server: "$server", change_type: "$change" },
    zero: true,
  }),
  stdioTotal("mcp_stdio_starts_total", "stdio_starts", "Times that the monitor started a stdio server."),
  stdioTotal("mcp_stdio_exits_total", "stdio_exits", "Times that a stdio server exited unasked."),
  stdioTotal("mcp_stdio_stderr_bytes_total", "stderr_bytes", "Bytes that a stdio server wrote to stderr."),
];

const runCost = (name: string, amount: Family["amount"], help: string): Family =>
  declare({ name, help, source: "workflow_run", measure: "count", amount, labels: by("workflow") });

const AGENT = [
  declare({
    name: "mcp_client_requests_total",
    help: "Requests as the client saw them end.",
    source: "client",
    measure: "count",
    where: AGENTS,
    labels: { ...by("server", "client", "method", "tool"), outcome, ...by("protocol") },
  }),
  declare({
    name: "mcp_client_request_duration_seconds",
    help: "Time that the client waited for an answer.",
    source: "client",
    measure: "time",
    where: AGENTS,
    labels: by("server", "client", "method"),
    buckets: SECONDS,
  }),
  declare({
    name: "mcp_result_validation_failures_total",
    help: "Results that did not fit the tool's output schema.",
    source: "client",
    measure: "count",
    where: { ...AGENTS, method: ["tools/call"], outcome: ["invalid_result"] },
    labels: by("server", "tool"),
  }),
  declare({
    name: "agent_tool_selections_total",
    help: "Tools that the agent chose. A task that was offered none has no tool label.",
    source: "workflow",
    measure: "count",
    labels: by("workflow", "server", "tool"),
  }),
  declare({
    name: "agent_workflow_outcomes_total",
    help: "Whole tasks, by their business result.",
    source: "workflow",
    measure: "count",
    labels: by("workflow", "outcome"),
  }),
  declare({
    name: "agent_fallbacks_total",
    help: "Tasks that did without the tool that they chose.",
    source: "workflow",
    measure: "count",
    where: { method: ["fallback"] },
    labels: by("workflow", "server", "tool"),
  }),
  declare({
    name: "agent_tools_offered",
    help: "Tools that the agent offers its model.",
    source: "tools_offered",
    measure: "last",
    amount: "tools",
    labels: by("server", "workflow"),
  }),
  declare({
    name: "mcp_registry_convergence",
    help: "Agents whose last convergence audit gave this verdict.",
    source: "audit",
    measure: "state",
    labels: by("server", "workflow", "verdict"),
    zero: true,
  }),
  declare({
    name: "agent_workflow_runs_total",
    help: "Whole workflows, each of several tasks, by how they ended.",
    source: "workflow_run",
    measure: "count",
    labels: by("workflow", "outcome"),
    zero: true,
  }),
  runCost("agent_workflow_attempts_total", "attempts", "Tool calls that workflows made, with every retry."),
  runCost("agent_workflow_response_bytes_total", "response_bytes", "Size of the answers to those calls."),
  runCost(
    "agent_workflow_billed_units_total",
    "billed_units",
    "What workflows were billed, in the application's own unit.",
  ),
  runCost("agent_workflow_extra_turns_total", "extra_turns", "Model turns that workflows took beyond those planned."),
  declare({
    name: "agent_approval_wait_seconds",
    help: "Time that a workflow waited for a person's decision.",
    source: "approval",
    measure: "time",
    labels: by("workflow", "decision"),
    buckets: ["1", "5", "15", "60", "300", "900", "3600", "14400", "86400"],
  }),
  info("agent_info", "agent", "workflow", "1 for the deployment and the region of an agent's process."),
];

export const REFERENCE: readonly Family[] = [...SERVER, ...MONITOR, ...AGENT];
