name: host-header-refused
about: The server refuses the gateway's Host header, while its health checks pass.
protocols: [2026-07-28]
faults:
  - { fault: host-refused }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: transport_error
  - { page: service, resolves: true }
