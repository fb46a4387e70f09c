name: cache-outlives-deployment
about: A busy tool is renamed, and the agents' SDK answers each refresh from a cache that is good for a day.
tags: [2026-07-28]
protocols: [2026-07-28]
server: { ttl: 1d }
agents: [{ refresh: 5m, listen: false }]
changes:
  - { at: 10m, deploy: { rename: { $dependent: $dependent_v2 }, approved: true } }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: unknown_tool
  - verdict: stale
  - page: workflow
  - quiet: service
