name: fast-burn-among-pings
about: One call in ten fails, while the agents send far more pings than calls.
tags: [handshake, thresholds]
protocols: [2025-11-25]
traffic: { at_most: 12/m }
agents: [{ ping: 4s }]
duration: 37m
faults:
  - { fault: tool-error, share: 10%, callers: agents, for: 25m }
expect:
  - outcome: tool_error
  - { page: service, within: 25m }
