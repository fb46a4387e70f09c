name: unstable-tool-order
about: The same tools come in a different order each time, which defeats prompt caches.
protocols: [2026-07-28]
faults:
  - { fault: tools-reordered }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - ticket: service
  - quiet: workflow
