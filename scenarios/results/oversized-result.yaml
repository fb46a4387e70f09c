name: oversized-result
about: One tool's results grow past 64 KiB, the longest line that some clients can read.
protocols: [2026-07-28]
monitor: { size_budget: 65536 }
faults:
  - { fault: result-bloated, tool: $synthetic }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - ticket: service
  - quiet: workflow
