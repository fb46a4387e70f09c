name: brief-retries
about: For four minutes the gateway refuses most of the agents' calls, and a retry gets each one through.
protocols: [2026-07-28]
agents: [{ retries: 4 }, { retries: 4 }]
duration: 22m
faults:
  - { fault: rate-limited, share: 56%, callers: agents, for: 4m }
expect:
  - outcome: rate_limited
  - quiet: workflow
