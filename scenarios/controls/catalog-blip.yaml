name: catalog-blip
about: The probe misses a required tool for a minute.
protocols: [2026-07-28]
traffic: 30/m
faults:
  - { fault: tool-removed, callers: probe, for: 1m }
expect:
  - outcome: contract_mismatch
  - quiet
