name: queue-growing
about: Calls come faster than the server can answer them, so its queue grows and grows.
protocols: [2026-07-28]
faults:
  - { fault: backlog-grows }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: timeout
  - { page: service, resolves: true }
