name: null-instructions
about: "The opening has `instructions: null`, so no new client can connect."
traffic: { default: 30/m }
faults:
  - { fault: null-field, field: instructions }
expect:
  - status: { live: true, ready: false, contract_ok: false, synthetic_ok: false }
  - outcome: invalid_result
  - { page: service, resolves: true }
