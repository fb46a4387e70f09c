# Error budgets. Each objective gives its failures and its budget, so one set of burn rates serves them all:
#   slo="server"    99.9% of requests succeed, as the server counts them
#   slo="client"    99.9% of requests get a usable answer, as its clients count them
#   slo="workflow"  99.5% of a workflow's tasks succeed
# At a burn rate of 1, a budget lasts exactly its 30 days.
groups:
  - name: mcp-error-budget
    rules:
      # An unknown tool and unfit arguments are the caller's mistakes. A tool that agents fall back from is optional.
      - &server_failures
        record: mcp_slo:failures:rate5m
        labels: { slo: server }
        expr: |
          sum by (server, tool, outcome) (
            rate(mcp_requests_total{method=~"tools/.+", outcome!~"ok|unknown_tool|caller_error"}[5m])
              or rate(mcp_http_requests_total{code=~"5.."}[5m])
          ) unless on (server, tool) agent_fallbacks_total{tool!=""}

      # What the server can't see or doesn't count: the edge, timeouts, refusals and results that are no use.
      # A 400 or a 404 of the server's own is for its caller to mend. A refusal from anywhere else, or a 413, is not.
      - &client_failures
        record: mcp_slo:failures:rate5m
        labels: { slo: client }
        expr: |
          sum by (server, tool, outcome) (
            rate(mcp_client_requests_total{outcome!~"ok|unknown_tool|caller_error|tool_error|protocol_error"}[5m])
              or rate(mcp_client_requests_total{method="tools/call", outcome="protocol_error"}[5m])
                unless on (server) (
                  sum by (server) (rate(mcp_http_requests_total{code=~"400|404"}[5m]))
                    / sum by (server) (rate(mcp_client_requests_total{outcome="protocol_error"}[5m])) > 0.5
                )
          ) unless on (server, tool) agent_fallbacks_total{tool!=""}

      - &workflow_failures
        record: mcp_slo:failures:rate5m
        labels: { slo: workflow }
        expr: sum by (workflow, outcome) (rate(agent_workflow_outcomes_total{outcome!="ok"}[5m]))

      # The failures a second that each objective allows: change an objective here. Traffic counts as at least
      # 12 a minute, so a few failures in a quiet hour page nobody, and no ratio is ever 0/0.
      - &server_budget
        record: mcp_slo:budget:rate5m
        labels: { slo: server }
        expr: |
          0.001 * clamp_min(
            sum by (server) (
              rate(mcp_requests_total{method=~"tools/.+"}[5m]) or rate(mcp_http_requests_total{code=~"5.."}[5m])
            ),
            0.2
          )

      - &client_budget
        record: mcp_slo:budget:rate5m
        labels: { slo: client }
        expr: 0.001 * clamp_min(sum by (server) (rate(mcp_client_requests_total[5m])), 0.2)

      - &workflow_budget
        record: mcp_slo:budget:rate5m
        labels: { slo: workflow }
        expr: 0.005 * clamp_min(sum by (workflow) (rate(agent_workflow_outcomes_total[5m])), 0.2)

      - record: mcp_slo:burn_rate:5m
        expr: sum without (tool, outcome) (mcp_slo:failures:rate5m) / mcp_slo:budget:rate5m

      - record: mcp_slo:burn_rate:30m
        expr: |
          sum without (tool, outcome) (sum_over_time(mcp_slo:failures:rate5m[30m]))
            / sum_over_time(mcp_slo:budget:rate5m[30m])

      - record: mcp_slo:burn_rate:1h
        expr: |
          sum without (tool, outcome) (sum_over_time(mcp_slo:failures:rate5m[1h]))
            / sum_over_time(mcp_slo:budget:rate5m[1h])

      # 2% of the budget in an hour. The commonest failure goes into the annotations, and is blanked as a label:
      # otherwise each change of it would be a new alert.
      - alert: MCPErrorBudgetBurnFast
        expr: |
          topk by (server) (1, mcp_slo:failures:rate5m{slo!="workflow"})
            and on (server) (mcp_slo:burn_rate:1h > 14.4 and mcp_slo:burn_rate:5m > 14.4)
        for: 5m
        labels: { severity: page, owner: service, area: server, tier: symptom, slo: "", tool: "", outcome: "" }
        annotations:
          summary: "{{ $labels.server }} has spent 2% of its error budget within an hour"
          error_class: '{{ or $labels.outcome "http_5xx" }}'
          tool: "{{ $labels.tool }}"
          runbook_url: "{{ $externalURL }}/user/MCPErrorBudgetBurnFast.md"
          # Looked up when the page is sent, so that no label has to carry them, and the lack of one stops no page.
          <<: &about_server
            protocol: >-
              {{ range $i, $one := printf `group by (protocol) (rate(mcp_requests_total{server=%q, outcome!="ok", protocol!=""}[5m]) > 0)
              or on () group by (protocol) (max_over_time(mcp_probe_protocol{server=%q, protocol!=""}[1h]) == 1)`
              $labels.server $labels.server | query | sortByLabel "protocol" }}{{ if $i }}, {{ end }}{{ $one.Labels.protocol }}{{ end }}
            deployment: >-
              {{ range $i, $one := printf `group by (deployment) (last_over_time(mcp_server_info{server=%q, deployment!=""}[1h]))`
              $labels.server | query | sortByLabel "deployment" }}{{ if $i }}, {{ end }}{{ $one.Labels.deployment }}{{ end }}
            region: >-
              {{ range $i, $one := printf `group by (region) (last_over_time(mcp_server_info{server=%q, region!=""}[1h]))`
              $labels.server | query | sortByLabel "region" }}{{ if $i }}, {{ end }}{{ $one.Labels.region }}{{ end }}
            traces: >-
              {{ with $labels.server }}{ span.firedrill.server = {{ printf "%q" . }} && (status = error || duration > 5s) }{{ end }}

      - alert: AgentErrorBudgetBurnFast
        expr: |
          topk by (workflow) (1, mcp_slo:failures:rate5m{slo="workflow"})
            and on (workflow) (mcp_slo:burn_rate:1h > 14.4 and mcp_slo:burn_rate:5m > 14.4)
        for: 2m
        keep_firing_for: 3m
        labels: { severity: page, owner: workflow, area: workflow, tier: symptom, outcome: "" }
        annotations:
          summary: "{{ $labels.workflow }} has spent 2% of its error budget within an hour"
          error_class: "{{ $labels.outcome }}"
          runbook_url: "{{ $externalURL }}/user/AgentErrorBudgetBurnFast.md"
          # Looked up when the page is sent, so that no label has to carry them, and the lack of one stops no page.
          <<: &about_workflow
            protocol: >-
              {{ range $i, $one := printf `group by (protocol) (rate(mcp_client_requests_total{protocol!=""}[15m]) > 0
              and on (instance) agent_info{workflow=%q})`
              $labels.workflow | query | sortByLabel "protocol" }}{{ if $i }}, {{ end }}{{ $one.Labels.protocol }}{{ end }}
            deployment: >-
              {{ range $i, $one := printf `group by (deployment) (last_over_time(agent_info{workflow=%q, deployment!=""}[1h]))`
              $labels.workflow | query | sortByLabel "deployment" }}{{ if $i }}, {{ end }}{{ $one.Labels.deployment }}{{ end }}
            region: >-
              {{ range $i, $one := printf `group by (region) (last_over_time(agent_info{workflow=%q, region!=""}[1h]))`
              $labels.workflow | query | sortByLabel "region" }}{{ if $i }}, {{ end }}{{ $one.Labels.region }}{{ end }}
            traces: >-
              {{ with $labels.workflow }}{ span.gen_ai.workflow.name = {{ printf "%q" . }} && status = error }{{ end }}

  # The same 5-minute rates, laid end to end, so that the long windows read a fifth of the samples.
  - name: mcp-error-budget-slow
    interval: 5m
    rules:
      - { <<: *server_failures, record: "mcp_slo_slow:failures:rate5m" }
      - { <<: *client_failures, record: "mcp_slo_slow:failures:rate5m" }
      - { <<: *workflow_failures, record: "mcp_slo_slow:failures:rate5m" }
      - { <<: *server_budget, record: "mcp_slo_slow:budget:rate5m" }
      - { <<: *client_budget, record: "mcp_slo_slow:budget:rate5m" }
      - { <<: *workflow_budget, record: "mcp_slo_slow:budget:rate5m" }

      - record: mcp_slo:burn_rate:6h
        expr: |
          sum without (tool, outcome) (sum_over_time(mcp_slo_slow:failures:rate5m[6h]))
            / sum_over_time(mcp_slo_slow:budget:rate5m[6h])

      - record: mcp_slo:burn_rate:3d
        expr: |
          sum without (tool, outcome) (sum_over_time(mcp_slo_slow:failures:rate5m{slo!="workflow"}[3d]))
            / sum_over_time(mcp_slo_slow:budget:rate5m[3d])

      # 5% in six hours. Without the last term, an outage that is over would page again for another half hour.
      - alert: MCPErrorBudgetBurnSteady
        expr: |
          group by (server) (mcp_slo:burn_rate:6h{slo!="workflow"} > 6 and mcp_slo:burn_rate:30m > 6)
            unless on (server) mcp_slo:burn_rate:1h > 14.4
        for: 15m
        labels: { severity: page, owner: service, area: server, tier: symptom }
        annotations:
          summary: "{{ $labels.server }} has spent 5% of its error budget within six hours"
          error_class: steady_burn
          runbook_url: "{{ $externalURL }}/user/MCPErrorBudgetBurnSteady.md"
          <<: *about_server

      # 10% in three days.
      - alert: MCPErrorBudgetBurnSlow
        expr: group by (server) (mcp_slo:burn_rate:3d > 1 and mcp_slo:burn_rate:6h > 1)
        for: 15m
        labels: { severity: ticket, owner: service, area: server }
        annotations:
          summary: "{{ $labels.server }} has spent 10% of its error budget within three days"
          runbook_url: "{{ $externalURL }}/user/MCPErrorBudgetBurnSlow.md"

      - alert: AgentErrorBudgetBurnSteady
        expr: |
          mcp_slo:burn_rate:6h{slo="workflow"} > 6 and mcp_slo:burn_rate:30m > 6 unless mcp_slo:burn_rate:1h > 14.4
        for: 15m
        labels: { severity: ticket, owner: workflow, area: workflow }
        annotations:
          summary: "{{ $labels.workflow }} has spent 5% of its error budget within six hours"
          runbook_url: "{{ $externalURL }}/user/AgentErrorBudgetBurnSteady.md"
