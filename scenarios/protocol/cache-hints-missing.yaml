name: cache-hints-missing
about: The catalog lacks `ttlMs` and `cacheScope`, so clients of revision 2026-07-28 get no tools.
tags: [2026-07-28]
protocols: [2026-07-28]
faults:
  - { fault: cache-hints-dropped }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: invalid_result
  - { page: service, resolves: true }
