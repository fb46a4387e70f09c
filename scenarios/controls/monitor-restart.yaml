name: monitor-restart
about: The monitor is down for two minutes.
tags: [monitor]
protocols: [2025-11-25]
changes:
  - { at: 10m, stop: monitor }
  - { at: 12m, start: monitor }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - quiet
