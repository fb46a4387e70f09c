name: calls-time-out
about: Every call outlasts its caller's deadline.
protocols: [2025-11-25]
faults:
  - { fault: slow-handler, by: 90s }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: timeout
  - { page: service, resolves: true }
