name: retries-hide-refusals
about: The gateway refuses a third of the agents' calls, and a retry gets each one through.
protocols: [2026-07-28]
agents: [{ retries: 4, runs: { tasks: 3 } }, { retries: 4 }]
faults:
  - { fault: rate-limited, share: 33%, callers: agents, for: 20m }
expect:
  - outcome: rate_limited
  - { page: service, resolves: true }
  - quiet: workflow
