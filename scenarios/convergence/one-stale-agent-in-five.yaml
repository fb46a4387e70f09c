name: one-stale-agent-in-five
about: A rename of a busy tool is rolled back, tried again and rolled back. An agent with a fifth of the traffic never refreshes.
protocols: [2026-07-28]
server: support-desk
agents: [{ traffic: 4 }, { refresh: never }]
duration: 48m
changes:
  - { at: 10m, deploy: { rename: { $dependent: $dependent_v2 }, approved: true } }
  - { at: 20m, rollback: { approved: true } }
  - { at: 23m, deploy: { rename: { $dependent: $dependent_v2 }, approved: true } }
  - { at: 32m, rollback: { approved: true } }
expect:
  - outcome: unknown_tool
  - { page: workflow, resolves: true }
