name: unfit-arguments
about: An approved deployment adds a required argument to a busy tool. Agents that never refresh keep calling the tool without it.
protocols: [2025-06-18, 2025-11-25]
agents: [{ refresh: never, runs: { tasks: 3 } }]
changes:
  - { at: 10m, deploy: { require: { $dependent: projectId }, approved: true } }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - verdict: stale
  - { page: workflow, within: 25m }
  - quiet: service
