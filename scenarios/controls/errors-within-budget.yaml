name: errors-within-budget
about: One call in two thousand fails.
protocols: [2026-07-28]
traffic: 2/s
faults:
  - { fault: tool-error, share: 0.05%, callers: agents, for: 1h }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - quiet
