name: slow-spell
about: For ten minutes, one call in three takes six seconds longer.
tags: [thresholds]
protocols: [2026-07-28]
duration: 45m
faults:
  - { fault: slow-handler, by: 6s, share: 33%, callers: agents, for: 10m }
expect:
  - quiet
