name: slow-tool-with-progress
about: Calls take two seconds longer, and report their progress.
tags: [thresholds]
protocols: [2025-11-25]
faults:
  - { fault: slow-with-progress, by: 2s }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - quiet
