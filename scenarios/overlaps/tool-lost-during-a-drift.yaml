name: tool-lost-during-a-drift
about: A tool's description has changed without approval. Twenty minutes later, a required tool leaves the catalog.
tags: [overlaps, thresholds]
protocols: [2026-07-28]
duration: 47m
faults:
  - { fault: description-poisoned, tool: $synthetic, for: 35m }
  - { fault: tool-removed, tool: $required, at: 30m, for: 15m }
expect:
  - outcome: contract_mismatch
  - { page: service, within: 35m }
