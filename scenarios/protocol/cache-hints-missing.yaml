name: cache-hints-missing
about: The catalog lacks its cache hints, so clients of 2026-07-28 get no tools.
protocols: [2026-07-28]
traffic: 30/m
faults:
  - { fault: cache-hints-dropped }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: invalid_result
  - { page: service, resolves_within: 15m }
