# The lab writes the samples: what one healthy round counted.
server: ../order-desk.yaml
sample: [server.prom, gateway.prom]
traffic: { rate: 12/m }
background: 6/m
unrelated: [process_*, python_*, go_*]
metrics:
  tool_calls_total:
    count: handler
    unknown_tools: true
    hang_ups: true
    labels: { tool: $tool, status: { ok: success, else: error } }
  tool_duration_seconds: { time: handler, unknown_tools: true, hang_ups: true, labels: { tool: $tool } }
  orders_api_requests_total:
    count: dependency
    labels: { result: { ok: ok, dependency_timeout: timeout, else: error } }
  traefik_entrypoint_requests_total:
    count: edge
    own_answers: true
    labels: &traefik { code: $http_status, method: $verb, protocol: { of: $verb, DELETE: http, else: sse } }
  traefik_service_requests_total: { count: edge, labels: *traefik }
  traefik_service_request_duration_seconds: { time: edge, labels: *traefik }
