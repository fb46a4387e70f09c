name: boolean-subschema
about: A tool gains an argument whose schema is `true`. A client in production refuses that, and drops the whole catalog.
server: support-desk
protocols: [2026-07-28]
monitor:
  clients: [{ name: strict-host, booleanSchemas: false }]
faults:
  - { fault: boolean-subschema }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: true }
  - outcome: contract_mismatch
  - { page: service, resolves: true }
