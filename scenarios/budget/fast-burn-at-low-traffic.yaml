name: fast-burn-at-low-traffic
about: All the agents' calls fail, on a server that gets only six calls a minute.
protocols: [2026-07-28]
traffic: { at_most: 6/m }
faults:
  - { fault: tool-error, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - { page: service, resolves: true }
