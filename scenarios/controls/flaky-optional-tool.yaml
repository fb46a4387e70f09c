name: flaky-optional-tool
about: An optional tool's dependency refuses one call in seven, and agents fall back.
protocols: [2026-07-28]
server: support-desk
traffic: 30/m
faults:
  - { fault: dependency-fails, dependency: recommender, share: 14%, for: 45m }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - quiet
