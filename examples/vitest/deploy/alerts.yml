groups:
  - name: support-desk
    rules:
      - alert: SyntheticCallFailing
        expr: max by (server) (mcp_synthetic_ok) == 0
        for: 3m
        labels: { severity: page, team: platform }
      - alert: AssistantTasksFailing
        expr: |
          sum by (workflow) (rate(agent_workflow_outcomes_total{outcome!="ok"}[5m]))
            / sum by (workflow) (rate(agent_workflow_outcomes_total[5m])) > 0.1
          and on () min(mcp_synthetic_ok) == 1
        for: 5m
        labels: { severity: page, team: assistants }
