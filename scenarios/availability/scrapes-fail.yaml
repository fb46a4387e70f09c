name: scrapes-fail
about: The server is well, but Prometheus can no longer reach its metrics.
tags: [opt-in]
protocols: [2026-07-28]
changes:
  - { at: 10m, stop: scrapes }
  - { at: 80m, start: scrapes }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - { ticket: service, resolves: true }
  - quiet: workflow
