name: no-subscription
about: An approved deployment rewords a tool, and the agents never hear of it because they didn't subscribe.
tags: [2026-07-28]
protocols: [2026-07-28]
server: { ttl: 1d }
agents: [{ listen: false }]
changes:
  - { at: 10m, deploy: { alter: { $required: { description: Reworded for the model. } }, approved: true } }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - verdict: stale
  - ticket: workflow
  - quiet: service
