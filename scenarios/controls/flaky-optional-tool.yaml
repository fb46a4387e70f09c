name: flaky-optional-tool
about: An optional tool's dependency refuses one call in three, and agents fall back.
tags: [thresholds]
protocols: [2026-07-28]
server: support-desk
faults:
  - { fault: dependency-fails, dependency: recommender, share: 33%, for: 45m }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - quiet
