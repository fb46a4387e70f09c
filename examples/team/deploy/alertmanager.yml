route:
  receiver: chat
  group_by: [alertname]
  routes:
    - matchers: [severity="critical"]
      receiver: oncall

receivers:
  - name: oncall
    webhook_configs: [{ url: "http://pager.example/orders" }]
  - name: chat
    webhook_configs: [{ url: "http://chat.example/orders" }]
