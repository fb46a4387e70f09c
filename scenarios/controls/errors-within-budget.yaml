name: errors-within-budget
about: One call in two hundred fails for an hour, which spends less than 1% of a month's budget.
tags: [thresholds]
protocols: [2026-07-28]
faults:
  - { fault: tool-error, share: 0.5%, callers: agents, for: 1h }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - quiet
