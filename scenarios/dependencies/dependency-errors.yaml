name: dependency-errors
about: The dependency behind two in five calls refuses a third of them.
protocols: [2026-07-28]
faults:
  - { fault: dependency-fails, tool: $dependent, share: 35%, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - { page: service, resolves: true }
