name: a-few-invalid-results
about: For ten minutes, one result in twenty of one tool breaks its schema.
tags: [thresholds]
protocols: [2026-07-28]
faults:
  - { fault: invalid-output, tool: $synthetic, share: 5%, callers: agents, for: 10m }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: invalid_result
  - quiet
