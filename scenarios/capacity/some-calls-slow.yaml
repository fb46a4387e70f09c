name: some-calls-slow
about: One call in seven takes six seconds longer, while the agents send far more pings than calls.
tags: [handshake, thresholds]
protocols: [2025-11-25]
traffic: { at_most: 12/m }
agents: [{ ping: 4s }]
duration: 42m
faults:
  - { fault: slow-handler, by: 6s, share: 15%, callers: agents, method: tools/call, for: 30m }
expect:
  - { ticket: service, within: 30m }
