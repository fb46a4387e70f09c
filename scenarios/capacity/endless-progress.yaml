name: endless-progress
about: Calls report progress for ever, and never end.
protocols: [2026-07-28]
faults:
  - { fault: slow-with-progress, by: 1d }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: timeout
  - { page: service, resolves: true }
