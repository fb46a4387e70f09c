groups:
  - name: mcp-workflow
    rules:
      - alert: AgentCallingUnknownTools
        expr: |
          sum by (workflow) (rate(agent_workflow_outcomes_total{outcome="unknown_tool"}[5m]))
            / sum by (workflow) (rate(agent_workflow_outcomes_total[5m])) > 0.05
        for: 3m
        labels: { severity: page, owner: workflow }
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.workflow }} tasks call a tool that no longer exists"
