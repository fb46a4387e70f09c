global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: orders-mcp
    static_configs:
      - targets: [orders-1.example:9464, orders-2.example:9464]
