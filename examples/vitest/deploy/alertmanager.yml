route:
  receiver: chat
  group_by: [alertname]
  routes:
    - { matchers: [severity="page", team="platform"], receiver: oncall }
    - { matchers: [severity="page", team="assistants"], receiver: assistants }
receivers:
  - { name: chat, webhook_configs: [{ url: "https://chat.example/hook" }] }
  - { name: oncall, webhook_configs: [{ url: "https://pager.example/platform" }] }
  - { name: assistants, webhook_configs: [{ url: "https://pager.example/assistants" }] }
