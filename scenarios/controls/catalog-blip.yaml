name: catalog-blip
about: For a minute, a required tool is missing from the catalog that the probe gets.
tags: [monitor]
protocols: [2026-07-28]
faults:
  - { fault: tool-removed, callers: probe, for: 1m }
expect:
  - outcome: contract_mismatch
  - quiet
