name: partial-rollout-of-a-rename
about: A rename that nobody approved reaches one of two replicas, so a call works only if it meets the right one.
server: { replicas: 2 }
protocols: [2026-07-28]
changes:
  - { at: 10m, deploy: { rename: { $dependent: $dependent_v2 }, replicas: [replica-2] } }
expect:
  - status: { live: true, ready: true, contract_ok: false }
  - outcome: unknown_tool
  - page: service
