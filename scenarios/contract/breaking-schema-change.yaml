name: breaking-schema-change
about: A deployment that nobody approved makes a required tool demand a new argument.
protocols: [2025-11-25]
changes:
  - { at: 10m, deploy: { require: { $required: projectId } } }
expect:
  - status: { live: true, ready: true, contract_ok: false }
  - outcome: contract_mismatch
  - page: service
  - quiet: workflow
