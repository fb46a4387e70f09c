name: monitor-dies
about: The monitor stops, so that no probe can fail.
protocols: [2026-07-28]
traffic: 30/m
changes:
  - { at: 10m, stop: monitor }
  - { at: 40m, start: monitor }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - { page: service, resolves_within: 15m }
  - quiet: workflow
