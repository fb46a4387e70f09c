name: outage-during-a-drift
about: A tool's description has changed without approval. Twenty minutes later, every call times out.
tags: [overlaps, thresholds]
protocols: [2026-07-28]
duration: 47m
faults:
  - { fault: description-poisoned, for: 35m }
  - { fault: slow-handler, by: 90s, at: 30m, for: 15m }
expect:
  - outcome: timeout
  - { page: service, within: 35m }
