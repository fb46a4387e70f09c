name: stale-agent-for-four-minutes
about: A busy tool is renamed for four minutes, and an agent with a seventh of the traffic never notices.
protocols: [2026-07-28]
server: support-desk
agents: [{ traffic: 5.5 }, { refresh: never }]
duration: 22m
changes:
  - { at: 10m, deploy: { rename: { $dependent: $dependent_v2 }, approved: true } }
  - { at: 14m, rollback: { approved: true } }
expect:
  - quiet
