name: duplicate-tool-name
about: Two different tools are listed under one name.
protocols: [2026-07-28]
faults:
  - { fault: tool-duplicated }
expect:
  - status: { live: true, ready: true, contract_ok: false }
  - outcome: contract_mismatch
  - { page: service, resolves: true }
