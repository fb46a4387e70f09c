name: null-instructions
about: "The opening has `instructions: null`, so no new client can connect."
faults:
  - { fault: null-field, field: instructions }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: invalid_result
  - { page: service, resolves: true }
