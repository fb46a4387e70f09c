name: draft-07-schema
about: A tool's outputSchema names draft-07, which a client in production cannot read.
server: support-desk
protocols: [2025-11-25]
monitor:
  clients: [{ name: strict-host, dialects: [2020-12] }]
faults:
  - { fault: draft-07-dialect }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: true }
  - outcome: contract_mismatch
  - { page: service, resolves: true }
