name: forbidden-tool-while-agents-fall-back
about: A forbidden tool appears, and meanwhile agents do without an optional one. Each owner has a problem.
tags: [overlaps]
protocols: [2026-07-28]
server: support-desk
duration: 72m
faults:
  - { fault: tool-added, name: $forbidden, for: 1h }
  - { fault: dependency-fails, dependency: recommender, for: 1h }
expect:
  - page: service
  - ticket: workflow
