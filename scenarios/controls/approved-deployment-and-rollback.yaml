name: approved-deployment-and-rollback
about: An approved deployment renames a tool and is rolled back, and the agents follow both times.
changes:
  - { at: 10m, deploy: { version: 2.0.0, rename: { $required: $required_v2 }, approved: true } }
  - { at: 25m, rollback: { approved: true } }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - verdict: converged
  - quiet
