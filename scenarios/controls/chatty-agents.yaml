name: chatty-agents
about: The agents ping five times for each call that they make.
protocols: [2025-11-25]
traffic: 12/m
agents: [{ ping: 1s }]
duration: 10m
expect:
  - quiet
