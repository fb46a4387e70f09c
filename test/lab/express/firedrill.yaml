# The lab writes the sample: what one healthy round counted. Nobody scrapes this server's gateway.
server: ../order-desk.yaml
sample: server.prom
traffic: { rate: 12/m }
background: 6/m
unrelated: [process_*, nodejs_*]
metrics:
  http_request_duration_seconds: { time: http, labels: { method: $verb, route: /mcp, status_code: $http_status } }
  http_requests_total: { count: http, labels: { code: $http_status } }
  tool_errors_total: { count: handler, when: failed, is_error: failure }
  tool_calls_total: { count: handler, labels: { tool: $tool, status: { ok: success, else: error } } }
  tool_duration_seconds: { time: handler, labels: { tool: $tool } }
  orders_api_requests_total:
    count: dependency
    labels: { result: { ok: ok, dependency_timeout: timeout, else: error } }
