name: empty-cursor-loop
about: The only page of the catalog always carries an empty nextCursor.
protocols: [2025-11-25]
faults:
  - { fault: cursor-stuck, cursor: "" }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: pagination_loop
  - { page: service, resolves: true }
