rule_files: [../../monitoring/rules/*.yml]
evaluation_interval: 1m
tests:
  # Half of billing's calls fail: in one tool for eight minutes, then in another.
  - interval: 1m
    external_url: https://prometheus.example
    input_series:
      - series: mcp_requests_total{server="billing", method="tools/call", tool="read", outcome="ok"}
        values: 0+60x30
      - series: mcp_requests_total{server="billing", method="tools/call", tool="read", outcome="tool_error"}
        values: 0+60x8 480x21
      - series: mcp_requests_total{server="billing", method="tools/call", tool="refund", outcome="timeout", protocol="2025-11-25"}
        values: 0x8 60+60x21
      - series: mcp_requests_total{server="search", method="tools/call", tool="read", outcome="ok"}
        values: 0+60x30
      # Billing is rolled out in two regions, and only its older protocol version fails.
      - { series: 'mcp_server_info{server="billing", deployment="v41", region="eu"}', values: 1x8 stale }
      - { series: 'mcp_server_info{server="billing", deployment="v42", region="us"}', values: 1x30 }
      - { series: 'mcp_server_info{server="search", deployment="v7", region="ap"}', values: 1x30 }
      - { series: 'mcp_probe_protocol{server="billing", protocol="2026-07-28"}', values: 1x30 }
    promql_expr_test:
      - expr: round(mcp_slo:burn_rate:3d, 250)
        eval_time: 30m
        exp_samples: [{ labels: '{server="billing", slo="server"}', value: 500 }]
      - expr: count_over_time(ALERTS{alertname="MCPErrorBudgetBurnFast", alertstate="pending"}[1h])
        eval_time: 30m
        exp_samples:
          - labels: >-
              {alertname="MCPErrorBudgetBurnFast", alertstate="pending", server="billing",
              severity="page", owner="service", area="server", tier="symptom"}
            value: 5
    alert_rule_test:
      - alertname: MCPErrorBudgetBurnFast
        eval_time: 20m
        exp_alerts:
          - exp_labels: { server: billing, severity: page, owner: service, area: server, tier: symptom }
            exp_annotations:
              summary: billing has spent 2% of its error budget within an hour
              error_class: timeout
              tool: refund
              protocol: "2025-11-25"
              deployment: v41, v42
              region: eu, us
              traces: '{ span.firedrill.server = "billing" && (status = error || duration > 5s) }'
              runbook_url: https://prometheus.example/user/MCPErrorBudgetBurnFast.md

  # One task once did without a tool that it was never offered. That excuses no 5xx, though neither has a tool label.
  - interval: 1m
    input_series:
      - { series: 'agent_fallbacks_total{server="billing", workflow="refunds"}', values: 1x10 }
      - { series: 'mcp_http_requests_total{server="billing", code="500"}', values: 0+60x10 }
      - { series: 'mcp_client_requests_total{server="billing", method="connect", outcome="timeout"}', values: 0+60x10 }
    promql_expr_test:
      - expr: round(mcp_slo:burn_rate:5m)
        eval_time: 10m
        exp_samples:
          - { labels: '{server="billing", slo="server"}', value: 1000 }
          - { labels: '{server="billing", slo="client"}', value: 1000 }

  # Calls always take about 20 seconds, and by chance more of them are in flight at each of six scrapes.
  - interval: 1m
    input_series:
      - { series: 'mcp_requests_total{server="reports", method="tools/call", outcome="ok"}', values: 0+30x75 }
      - { series: 'mcp_inflight_requests{server="reports", method="tools/call"}', values: 10x60 12 12 13 14 14 16 10x8 }
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="MCPSaturated", alertstate="firing"}[1h])
        eval_time: 75m
        exp_samples: []

  # A third of the lookups find nothing, and the dependency says so with a 404.
  - interval: 1m
    input_series:
      - { series: 'mcp_requests_total{server="billing", method="tools/call", outcome="ok"}', values: 0+57x10 }
      - { series: 'mcp_requests_total{server="billing", method="tools/call", outcome="tool_error"}', values: 0+3x10 }
      - series: mcp_downstream_duration_seconds_count{server="billing", dependency="ledger", outcome="protocol_error"}
        values: 0+20x10
    alert_rule_test:
      - { alertname: MCPDependencyFailing, eval_time: 10m, exp_alerts: [] }

  # A quiet workflow has a run every ten minutes, and two in half an hour fail. That is too few to tell.
  - interval: 1m
    input_series:
      - { series: 'agent_workflow_runs_total{workflow="reports", outcome="ok"}', values: 0x9 1x29 2x30 }
      - { series: 'agent_workflow_runs_total{workflow="reports", outcome="timeout"}', values: 0x19 1x9 2x19 3x9 4x10 }
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="AgentRunsFailing"}[70m])
        eval_time: 70m
        exp_samples: []
