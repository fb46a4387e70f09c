route:
  receiver: service-ticket
  group_by: [alertname, server, workflow]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 4h
  routes:
    - { receiver: workflow-page, matchers: ['owner="workflow"', 'severity="page"'] }
    - { receiver: workflow-ticket, matchers: ['owner="workflow"'] }
    - { receiver: service-page, matchers: ['severity="page"'] }

# Replace each webhook with your pager's or tracker's integration.
receivers:
  - { name: service-page, webhook_configs: [{ url: "http://127.0.0.1:5001/service-page" }] }
  - { name: service-ticket, webhook_configs: [{ url: "http://127.0.0.1:5001/service-ticket" }] }
  - { name: workflow-page, webhook_configs: [{ url: "http://127.0.0.1:5001/workflow-page" }] }
  - { name: workflow-ticket, webhook_configs: [{ url: "http://127.0.0.1:5001/workflow-ticket" }] }
