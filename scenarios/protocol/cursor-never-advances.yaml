name: cursor-never-advances
about: Every page of the catalog is the first, and points to the same next one.
faults:
  - { fault: cursor-stuck }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: pagination_loop
  - { page: service, resolves: true }
