# prometheus --config.file=prometheus.yml --web.user-assets=runbooks --web.external-url=URL
# Prometheus then serves the runbooks that the alerts link to.
global:
  scrape_interval: 1m
  evaluation_interval: 1m

rule_files: [rules/*.yml]

alerting:
  alertmanagers:
    - static_configs: [{ targets: ["127.0.0.1:9093"] }]

# Replace each list of targets with your own, or with service discovery. Scrape every process, never a load balancer.
scrape_configs:
  - job_name: mcp-server
    static_configs: [{ targets: ["127.0.0.1:9465"] }]
  - job_name: mcp-monitor
    static_configs: [{ targets: ["127.0.0.1:9464"] }]
  - job_name: mcp-agent
    static_configs: [{ targets: ["127.0.0.1:9466"] }]
