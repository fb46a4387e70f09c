name: monitor-dies
about: The monitor stops, so that no probe can fail.
tags: [monitor]
protocols: [2026-07-28]
changes:
  - { at: 10m, stop: monitor }
  - { at: 40m, start: monitor }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - { page: service, resolves: true }
  - quiet: workflow
