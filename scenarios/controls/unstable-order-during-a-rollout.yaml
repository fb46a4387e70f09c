name: unstable-order-during-a-rollout
about: For twenty minutes, the same tools come in a different order each time.
tags: [thresholds]
protocols: [2026-07-28]
faults:
  - { fault: tools-reordered, for: 20m }
expect:
  - quiet
