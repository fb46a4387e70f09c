name: rename-through-alias
about: A tool gets a new name, keeps the old one until every agent has refreshed, and then drops it.
agents: [{ refresh: 5m }, { refresh: 5m }]
changes:
  - { at: 10m, deploy: { alias: { $dependent: $dependent_v2 }, signal: false, approved: true } }
  - { at: 25m, deploy: { remove: [$dependent], signal: false, approved: true } }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - verdict: converged
  - quiet
