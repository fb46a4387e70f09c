name: oversized-result
about: One tool's results grow past the 64 KiB that some readers allow a line.
protocols: [2026-07-28]
monitor: { size_budget: 65536 }
faults:
  - { fault: result-bloated, tool: $synthetic }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - ticket: service
  - quiet: workflow
