name: slow-calls
about: Every call takes six seconds longer, and still succeeds.
protocols: [2025-11-25]
faults:
  - { fault: slow-handler, by: 6s }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - ticket: service
  - quiet: workflow
