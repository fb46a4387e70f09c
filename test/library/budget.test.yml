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
      - series: mcp_requests_total{server="billing", method="tools/call", tool="refund", outcome="timeout"}
        values: 0x8 60+60x21
      - series: mcp_requests_total{server="search", method="tools/call", tool="read", outcome="ok"}
        values: 0+60x30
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
              runbook_url: https://prometheus.example/user/MCPErrorBudgetBurnFast.md
