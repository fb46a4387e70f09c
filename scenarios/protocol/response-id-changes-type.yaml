name: response-id-changes-type
about: Each response comes back with its id as a string instead of a number, or the reverse.
protocols: [2026-07-28]
faults:
  - { fault: id-retyped }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: protocol_error
  - { page: service, resolves: true }
