name: optional-dependency-away-briefly
about: The dependency of a busy but optional tool is down for a quarter of an hour, and agents fall back.
tags: [thresholds]
protocols: [2026-07-28]
server:
  name: shop
  synthetic: read_order
  dependencies: { recommender: { timeout: 2s } }
  tools:
    - { name: read_order, annotations: { readOnlyHint: true }, traffic: 2 }
    - { name: suggest_products, annotations: { readOnlyHint: true }, dependency: recommender, class: optional }
faults:
  - { fault: dependency-fails, dependency: recommender, for: 15m }
expect:
  - outcome: tool_error
  - quiet
