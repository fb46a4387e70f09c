name: optional-dependency-down
about: The dependency of an optional tool is down, the server stays ready, and agents fall back.
server: support-desk
protocols: [2025-11-25]
traffic: { at_most: 12/m }
faults:
  - { fault: dependency-fails, dependency: recommender }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - ticket: service
  - ticket: workflow
