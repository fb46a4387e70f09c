name: null-cursor
about: "The catalog ends with `nextCursor: null`, so clients reject all of it."
faults:
  - { fault: null-field, field: nextCursor }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: invalid_result
  - { page: service, resolves: true }
