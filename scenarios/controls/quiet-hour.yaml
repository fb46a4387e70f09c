name: quiet-hour
about: No agent calls for an hour.
protocols: [2026-07-28]
changes:
  - { at: 10m, traffic: none }
  - { at: 70m, traffic: 1x }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - quiet
