name: brief-errors
about: The dependency refuses the agents' calls for twenty seconds.
tags: [thresholds]
protocols: [2025-11-25]
faults:
  - { fault: dependency-fails, tool: $dependent, callers: agents, at: 10m10s, for: 20s }
expect:
  - outcome: tool_error
  - quiet
