name: null-instructions
about: "The server's first answer to a client has `instructions: null`, so no new client can connect."
faults:
  - { fault: null-field, field: instructions }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: invalid_result
  - { page: service, resolves: true }
