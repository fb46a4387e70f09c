// The `otel` profile: OpenTelemetry's MCP and HTTP conventions, under the names that its Prometheus exporters give them.
import { declare, type Family } from "./family.js";
import { ANSWERED } from "./fields.js";

const MCP_BUCKETS = "0.01 0.02 0.05 0.1 0.2 0.5 1 2 5 10 30 60 120 300".split(" ");
const HTTP_BUCKETS = "0.005 0.01 0.025 0.05 0.075 0.1 0.25 0.5 0.75 1 2.5 5 7.5 10".split(" ");

const OPERATION: Family["labels"] = {
  mcp_method_name: "$method",
  gen_ai_tool_name: "$tool",
  gen_ai_operation_name: { of: "method", cases: { "tools/call": "execute_tool" }, else: "" },
  mcp_protocol_version: "$protocol",
  network_transport: { of: "transport", cases: { stdio: "pipe" }, else: "tcp" },
  rpc_response_status_code: "$error_code",
  error_type: "$error_type",
};

const FAMILIES = [
  declare({
    name: "mcp_server_operation_duration_seconds",
    help: "MCP requests, from their arrival at the server to its answer.",
    source: "handler",
    measure: "time",
    labels: OPERATION,
    buckets: MCP_BUCKETS,
    blind: { hang_ups: "default" },
  }),
  declare({
    name: "mcp_client_operation_duration_seconds",
    help: "MCP requests, from the client's sending to the answer.",
    source: "client",
    measure: "time",
    where: { actor: ["agent"] },
    labels: OPERATION,
    buckets: MCP_BUCKETS,
  }),
  declare({
    name: "http_server_request_duration_seconds",
    help: "HTTP requests that the server answered.",
    source: "http",
    measure: "time",
    where: { http_class: ANSWERED },
    labels: {
      http_request_method: "$verb",
      http_route: "/mcp",
      url_scheme: "http",
      http_response_status_code: "$http_status",
      // For a server, only a 5xx is an error.
      error_type: { of: "http_class", cases: { "5xx": "$http_status" }, else: "" },
    },
    buckets: HTTP_BUCKETS,
    blind: { hang_ups: "default" },
  }),
  declare({
    name: "http_server_active_requests",
    help: "HTTP requests that the server has taken and not yet answered.",
    source: "http",
    measure: "inflight",
    labels: { http_request_method: "$verb", url_scheme: "http" },
  }),
  declare({
    name: "http_client_request_duration_seconds",
    help: "The server's own requests to its dependencies.",
    source: "dependency",
    measure: "time",
    labels: {
      http_request_method: "POST",
      server_address: "$dependency",
      http_response_status_code: { of: "outcome", cases: { ok: "200" }, else: "$http_status" },
      error_type: "$error_type",
    },
    buckets: HTTP_BUCKETS,
  }),
];

/** The conventions only advise their buckets. */
export const OTEL: readonly Family[] = FAMILIES.map((family) =>
  family.buckets ? { ...family, hasAssumedBuckets: true } : family,
);
