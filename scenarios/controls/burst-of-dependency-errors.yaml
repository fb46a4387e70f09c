name: burst-of-dependency-errors
about: For four minutes, the dependency fails one call in eight.
tags: [thresholds]
protocols: [2026-07-28]
server: support-desk
duration: 22m
faults:
  - { fault: dependency-fails, tool: $dependent, share: 30%, callers: agents, for: 4m }
expect:
  - quiet
