# The monitoring's own health.
groups:
  - name: mcp-monitoring
    rules:
      # It has no owner, area or tier, so that no route or inhibition but its own can match it.
      - alert: MCPHeartbeat
        expr: vector(1)
        labels: { severity: none }
        annotations:
          summary: "Prometheus evaluates the MCP rules, and Alertmanager sends their alerts"
          runbook_url: "{{ $externalURL }}/user/MCPHeartbeat.md"

      # `up` knows a process by its address, unless you give your targets a `server` label.
      - alert: MCPScrapeFailing
        expr: up{job=~"mcp-(server|monitor|agent)"} == 0
        for: 15m
        labels: { severity: ticket, owner: service, area: telemetry }
        annotations:
          summary: "Prometheus cannot scrape {{ $labels.instance }} of {{ $labels.job }}, so alerts on its metrics cannot fire"
          server: "{{ or $labels.server $labels.instance }}"
          runbook_url: "{{ $externalURL }}/user/MCPScrapeFailing.md"
