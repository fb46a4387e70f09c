name: stale-agent-briefly
about: A busy tool is renamed for a quarter of an hour, and an agent with a twelfth of the traffic never notices.
protocols: [2026-07-28]
server: support-desk
agents: [{ traffic: 11 }, { refresh: never }]
duration: 32m
changes:
  - { at: 10m, deploy: { rename: { $dependent: $dependent_v2 }, approved: true } }
  - { at: 25m, rollback: { approved: true } }
expect:
  - quiet
