# yaml-language-server: $schema=../../schemas/firedrill.schema.json
# A team that measures only inside its tool handlers.
format: 1
rules: [deploy/alerts.yml]
alertmanager: deploy/alertmanager.yml
prometheus: deploy/prometheus.yml
traffic: { rate: 2/s, latency: 80ms }
page: { receiver: oncall }
ticket: { receiver: chat }

sample: metrics.txt
metrics:
  orders_tool_calls_total:
    count: handler
    is_error: failure # Its wrapper looks at the result, and not only at what is raised.
    hang_ups: true # It counts an error when the request's abort signal fires.
    labels: { tool: $tool, status: { ok: success, else: error } }
  orders_tool_duration_seconds: { time: handler }
unrelated: [process_*]

# Without this key, the library runs. With it, a release that adds scenarios brings no new gaps.
scenarios:
  - healthy
  - approved-deployment-and-rollback
  - quiet-hour
  - server-down
  - fast-burn
  - dependency-timeout
  - calls-time-out
  - slow-calls
  - expired-credentials
  - rate-limited
  - schema-violating-output
  - required-tool-removed
  - forbidden-tool-added
  - stale-catalog-after-rename

baseline: firedrill.baseline.yaml
