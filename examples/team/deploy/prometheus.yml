global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files: [alerts.yml]

alerting:
  alertmanagers:
    - static_configs: [{ targets: [alertmanager.example:9093] }]

scrape_configs:
  - job_name: orders-mcp
    static_configs:
      - targets: [orders-1.example:9464, orders-2.example:9464]
