name: host-header-forbidden
about: The server refuses the gateway's Host header with a 403, which looks like a problem with credentials.
protocols: [2025-11-25]
faults:
  - { fault: host-refused, status: 403 }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: forbidden
  - { page: service, resolves: true }
