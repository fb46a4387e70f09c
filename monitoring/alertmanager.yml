route:
  receiver: service-ticket
  # One incident for each server or workflow, whichever alerts join it.
  group_by: [server, workflow]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 4h
  routes:
    # A repeat waits for the first group_interval after repeat_interval is over, so this beats every 4 minutes.
    - { receiver: heartbeat, matchers: ['alertname="MCPHeartbeat"'], group_interval: 2m, repeat_interval: 2m }
    - { receiver: workflow-page, matchers: ['owner="workflow"', 'severity="page"'] }
    - { receiver: workflow-ticket, matchers: ['owner="workflow"'] }
    # One dead monitor leaves many servers unwatched.
    - { receiver: service-page, matchers: ['area="monitoring"'], group_by: [alertname] }
    - { receiver: service-page, matchers: ['severity="page"'] }

# One fault pages each owner once, with the alert that says the most. No alert silences the other owner.
inhibit_rules:
  - source_matchers: ['owner="service"', 'tier="cause"']
    target_matchers: ['tier=~"probe|symptom"']
    equal: [server]
  - source_matchers: ['tier="probe"']
    target_matchers: ['tier="symptom"']
    equal: [server]
  - source_matchers: ['alertname="MCPEdgeFailing"']
    target_matchers: ['alertname="MCPRequiredToolMissing"']
    equal: [server]
  - source_matchers: ['owner="workflow"', 'tier="cause"']
    target_matchers: ['tier="symptom"']
    equal: [workflow]
  # Whoever has been paged gets no tickets about the same thing meanwhile.
  - source_matchers: ['owner="service"', 'severity="page"']
    target_matchers: ['owner="service"', 'severity="ticket"']
    equal: [server]
  - source_matchers: ['owner="workflow"', 'severity="page"']
    target_matchers: ['severity="ticket"']
    equal: [workflow]
  # A process that has stopped fails its scrapes too. `up` names no server, so any such page holds the ticket back.
  - source_matchers: ['alertname=~"MCPNoReadyReplica|MCPMonitorDown"']
    target_matchers: ['alertname="MCPScrapeFailing"']

# Replace each webhook with your pager's or tracker's integration.
receivers:
  - { name: service-page, webhook_configs: [{ url: "http://127.0.0.1:5001/service-page" }] }
  - { name: service-ticket, webhook_configs: [{ url: "http://127.0.0.1:5001/service-ticket" }] }
  - { name: workflow-page, webhook_configs: [{ url: "http://127.0.0.1:5001/workflow-page" }] }
  - { name: workflow-ticket, webhook_configs: [{ url: "http://127.0.0.1:5001/workflow-ticket" }] }
  # A dead man's switch, outside this stack, that pages when it has heard nothing for 5 minutes.
  - { name: heartbeat, webhook_configs: [{ url: "http://127.0.0.1:5001/heartbeat", send_resolved: false }] }
