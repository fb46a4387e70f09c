name: retry-storm-returns
about: The gateway refuses the agents' calls on and off, and the agents retry each call twice.
protocols: [2026-07-28]
agents: [{ retries: 2 }]
faults:
  - { fault: rate-limited, callers: agents, flap: { on: 10m, off: 3m }, for: 23m }
expect:
  - outcome: rate_limited
  - { page: workflow, resolves: true }
