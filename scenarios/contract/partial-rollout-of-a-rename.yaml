name: partial-rollout-of-a-rename
about: An unapproved rename of a tool reaches one of two replicas, so a call works only if it goes to the right replica.
server: { replicas: 2 }
protocols: [2026-07-28]
changes:
  - { at: 10m, deploy: { rename: { $dependent: $dependent_v2 }, replicas: [replica-2] } }
expect:
  - status: { live: true, ready: true, contract_ok: false }
  - outcome: unknown_tool
  - page: service
