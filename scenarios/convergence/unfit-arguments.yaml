name: unfit-arguments
about: An approved deployment makes a busy tool demand a new argument, and agents that never refresh go on leaving it out.
protocols: [2025-06-18, 2025-11-25]
agents: [{ refresh: never, runs: { tasks: 3 } }]
changes:
  - { at: 10m, deploy: { require: { $dependent: projectId }, approved: true } }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - verdict: stale
  - { page: workflow, within: 25m }
  - quiet: service
