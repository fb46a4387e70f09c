name: cursor-never-advances
about: The server answers every cursor with the catalog's first page and the same nextCursor, so a listing never ends.
faults:
  - { fault: cursor-stuck }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: pagination_loop
  - { page: service, resolves: true }
