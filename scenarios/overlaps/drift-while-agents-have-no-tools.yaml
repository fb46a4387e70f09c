name: drift-while-agents-have-no-tools
about: The agents are shown an empty catalog, and meanwhile a description changes without approval. Each owner has a problem.
tags: [overlaps]
protocols: [2026-07-28]
duration: 72m
faults:
  - { fault: backend-hidden, callers: agents, for: 1h }
  - { fault: description-poisoned, for: 1h }
expect:
  - page: workflow
  - ticket: service
