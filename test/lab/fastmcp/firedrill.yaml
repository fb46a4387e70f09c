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
    hang_ups: cancelled
    labels: { tool: $tool, status: { ok: success, else: error } }
  tool_duration_seconds: { time: handler, unknown_tools: true, hang_ups: cancelled, labels: { tool: $tool } }
  orders_api_requests_total:
    count: dependency
    labels: { result: { ok: ok, dependency_timeout: timeout, else: error } }
  traefik_entrypoint_requests_total:
    count: edge
    own_answers: true
    hang_ups: cancelled
    labels: &traefik
      code: { auth_insufficient_scope: "401", else: $http_status } # Its JWTVerifier has no 403.
      method: $verb
      protocol: { of: $verb, DELETE: http, else: sse }
  traefik_service_requests_total: { count: edge, hang_ups: cancelled, labels: *traefik }
  traefik_service_request_duration_seconds: { time: edge, hang_ups: cancelled, labels: *traefik }
