name: spike-on-a-low-burn
about: After an hour of rare errors, half of one minute's calls fail.
tags: [thresholds]
protocols: [2026-07-28]
duration: 85m
faults:
  - { fault: tool-error, share: 1.15%, callers: agents, for: 75m }
  - { fault: server-error, share: 50%, callers: agents, at: 70m2s, for: 55s }
expect:
  - quiet
