name: catalog-blip
about: The probe misses a required tool for a minute.
tags: [monitor]
protocols: [2026-07-28]
faults:
  - { fault: tool-removed, callers: probe, for: 1m }
expect:
  - outcome: contract_mismatch
  - quiet
