groups:
  - name: orders-mcp
    rules:
      - alert: OrdersMcpDown
        expr: up{job="orders-mcp"} == 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} doesn't answer its scrape"

      - alert: OrdersToolErrors
        expr: |
          sum(rate(orders_tool_calls_total{status="error"}[5m]))
            / sum(rate(orders_tool_calls_total[5m])) > 0.1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of tool calls fail"

      - alert: OrdersToolsSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(orders_tool_duration_seconds_bucket[5m]))) > 10
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One tool call in twenty takes over 10 seconds

      - alert: OrdersMemoryHigh
        expr: process_resident_memory_bytes{job="orders-mcp"} > 1e9
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} uses over 1 GB"
