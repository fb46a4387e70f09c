name: dependency-errors
about: Two calls in five need a dependency, which refuses a third of their requests.
protocols: [2026-07-28]
faults:
  - { fault: dependency-fails, tool: $dependent, share: 35%, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - { page: service, resolves: true }
