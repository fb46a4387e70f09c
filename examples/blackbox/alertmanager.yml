route: { receiver: oncall, group_wait: 1s, group_interval: 2s }
receivers:
  - { name: oncall, pagerduty_configs: [{ routing_key: replace-me }] }
