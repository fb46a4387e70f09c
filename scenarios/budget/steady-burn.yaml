name: steady-burn
about: One call in eighty fails, for hours.
protocols: [2026-07-28]
traffic: 30/m
duration: 5h
faults:
  - { fault: tool-error, share: 1.25%, callers: agents, for: 4h }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - { page: service, within: 4h, resolves_within: 45m }
  - quiet: workflow
