name: retry-storm
about: The gateway refuses the agents' calls, and the agents retry each call four times without waiting.
protocols: [2026-07-28]
agents: [{ retries: 4, runs: { tasks: 3 } }, { retries: 4 }]
faults:
  - { fault: rate-limited, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: rate_limited
  - { page: workflow, resolves: true }
  - { page: service, resolves: true }
