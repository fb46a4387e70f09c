# Error budgets. Each objective gives the same two series, so one set of burn rates serves them all:
#   slo="server"    99.9% of requests succeed, as the server counts them
#   slo="client"    99.9% of requests get a usable answer, as its clients count them
#   slo="workflow"  99.5% of a workflow's tasks succeed
groups:
  - name: mcp-error-budget
    rules:
      # A call to an unknown tool is its caller's mistake. A tool that agents fall back from is optional.
      - record: mcp_slo_tool:failures:rate5m
        labels: { slo: server }
        expr: |
          sum by (server, tool, outcome) (
            rate(mcp_requests_total{method=~"tools/.+", outcome!~"ok|unknown_tool"}[5m])
              or rate(mcp_http_requests_total{code=~"5.."}[5m])
          ) unless on (server, tool) agent_fallbacks_total

      # What the server can't see or doesn't count: the edge, timeouts, refusals and results that are no use.
      - record: mcp_slo_tool:failures:rate5m
        labels: { slo: client }
        expr: |
          sum by (server, tool, outcome) (
            rate(mcp_client_requests_total{outcome!~"ok|unknown_tool|tool_error|protocol_error"}[5m])
          ) unless on (server, tool) agent_fallbacks_total

      - record: mcp_slo:failures:rate5m
        expr: |
          sum by (slo, server) (mcp_slo_tool:failures:rate5m)

      - record: mcp_slo:failures:rate5m
        labels: { slo: workflow }
        expr: |
          sum by (workflow) (rate(agent_workflow_outcomes_total{outcome!="ok"}[5m]))

      # Traffic counts as at least 12 a minute, so a few failures in a quiet hour page nobody, and none is ever 0/0.
      - record: server:mcp_requests:floored_rate5m
        expr: |
          clamp_min(
            sum by (server) (
              rate(mcp_requests_total{method=~"tools/.+"}[5m]) or rate(mcp_http_requests_total{code=~"5.."}[5m])
            ),
            0.2
          )

      - record: workflow:agent_tasks:floored_rate5m
        expr: |
          clamp_min(sum by (workflow) (rate(agent_workflow_outcomes_total[5m])), 0.2)

      # The failures a second that each objective allows. Change an objective here.
      - record: mcp_slo:budget:rate5m
        labels: { slo: server }
        expr: |
          0.001 * server:mcp_requests:floored_rate5m

      - record: mcp_slo:budget:rate5m
        labels: { slo: client }
        expr: |
          0.001 * clamp_min(sum by (server) (rate(mcp_client_requests_total[5m])), 0.2)

      - record: mcp_slo:budget:rate5m
        labels: { slo: workflow }
        expr: |
          0.005 * workflow:agent_tasks:floored_rate5m

      # At a burn rate of 1 the budget lasts exactly its 30 days.
      - record: mcp_slo:burn_rate:5m
        expr: mcp_slo:failures:rate5m / mcp_slo:budget:rate5m

      - record: mcp_slo:burn_rate:30m
        expr: sum_over_time(mcp_slo:failures:rate5m[30m]) / sum_over_time(mcp_slo:budget:rate5m[30m])

      - record: mcp_slo:burn_rate:1h
        expr: sum_over_time(mcp_slo:failures:rate5m[1h]) / sum_over_time(mcp_slo:budget:rate5m[1h])

      - record: mcp_slo:burn_rate:6h
        expr: sum_over_time(mcp_slo:failures:rate5m[6h]) / sum_over_time(mcp_slo:budget:rate5m[6h])

      - record: mcp_slo:burn_rate:3d
        expr: sum_over_time(mcp_slo:failures:rate5m[3d]) / sum_over_time(mcp_slo:budget:rate5m[3d])

      # 2% of the budget in an hour.
      - alert: MCPErrorBudgetBurnFast
        expr: |
          max by (server) (mcp_slo:burn_rate:1h{slo!="workflow"} > 14.4 and mcp_slo:burn_rate:5m > 14.4)
        for: 4m
        labels: { severity: page, owner: service, area: server, tier: symptom }
        annotations:
          summary: '{{ $labels.server }} spends its error budget {{ $value | printf "%.0f" }} times too fast'
          error_class: &commonest_failure >-
            {{ range printf "topk(1, sum by (outcome) (mcp_slo_tool:failures:rate5m{server=%q}))" $labels.server | query
            }}{{ or .Labels.outcome "http_5xx" }}{{ end }}
          tool: &worst_tool >-
            {{ range printf "topk(1, sum by (tool) (mcp_slo_tool:failures:rate5m{server=%q}))" $labels.server | query
            }}{{ .Labels.tool }}{{ end }}
          runbook_url: "{{ $externalURL }}/user/MCPErrorBudgetBurnFast.md"

      # 5% in six hours. An outage that is over would meet the first two terms for another half hour.
      - alert: MCPErrorBudgetBurnSteady
        expr: |
          max by (server) (mcp_slo:burn_rate:6h{slo!="workflow"} > 6 and mcp_slo:burn_rate:30m > 6)
            unless on (server) mcp_slo:burn_rate:1h > 14.4
        for: 15m
        labels: { severity: page, owner: service, area: server, tier: symptom }
        annotations:
          summary: '{{ $labels.server }} has spent its error budget {{ $value | printf "%.0f" }} times too fast for hours'
          error_class: *commonest_failure
          tool: *worst_tool
          runbook_url: "{{ $externalURL }}/user/MCPErrorBudgetBurnSteady.md"

      # 10% in three days.
      - alert: MCPErrorBudgetBurnSlow
        expr: |
          max by (server) (mcp_slo:burn_rate:3d{slo!="workflow"} > 1 and mcp_slo:burn_rate:6h > 1)
        for: 30m
        labels: { severity: ticket, owner: service, area: server }
        annotations:
          summary: "At the pace of the last three days, {{ $labels.server }} will miss its objective"
          runbook_url: "{{ $externalURL }}/user/MCPErrorBudgetBurnSlow.md"

      - alert: AgentErrorBudgetBurnFast
        expr: |
          mcp_slo:burn_rate:1h{slo="workflow"} > 14.4 and mcp_slo:burn_rate:5m > 14.4
        for: 2m
        labels: { severity: page, owner: workflow, area: workflow, tier: symptom }
        annotations:
          summary: '{{ $labels.workflow }} spends its error budget {{ $value | printf "%.0f" }} times too fast'
          error_class: >-
            {{ range printf "topk(1, sum by (outcome) (rate(agent_workflow_outcomes_total{workflow=%q, outcome!='ok'}[5m])))" $labels.workflow | query
            }}{{ .Labels.outcome }}{{ end }}
          runbook_url: "{{ $externalURL }}/user/AgentErrorBudgetBurnFast.md"

      - alert: AgentErrorBudgetBurnSteady
        expr: |
          mcp_slo:burn_rate:6h{slo="workflow"} > 6 and mcp_slo:burn_rate:30m > 6 unless mcp_slo:burn_rate:1h > 14.4
        for: 15m
        labels: { severity: ticket, owner: workflow, area: workflow }
        annotations:
          summary: '{{ $labels.workflow }} has spent its error budget {{ $value | printf "%.0f" }} times too fast for hours'
          runbook_url: "{{ $externalURL }}/user/AgentErrorBudgetBurnSteady.md"
