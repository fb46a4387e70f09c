name: catalog-blip
about: The probe misses a required tool for a minute.
tags: [monitor]
protocols: [2026-07-28]
traffic: { default: 30/m }
faults:
  - { fault: tool-removed, callers: probe, for: 1m }
expect:
  - outcome: contract_mismatch
  - quiet
