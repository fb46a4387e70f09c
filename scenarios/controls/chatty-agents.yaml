name: chatty-agents
about: The agents ping five times for each call that they make.
tags: [handshake]
protocols: [2025-11-25]
traffic: { at_most: 12/m }
agents: [{ ping: 1s }]
duration: 10m
expect:
  - quiet
