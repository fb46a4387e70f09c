name: slow-burn
about: One call in two hundred fails, all day.
protocols: [2026-07-28]
traffic: 12/m
agents: [{}]
duration: 18h15m
faults:
  - { fault: tool-error, share: 0.5%, callers: agents, for: 18h }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - { ticket: service, within: 18h }
  - quiet: workflow
