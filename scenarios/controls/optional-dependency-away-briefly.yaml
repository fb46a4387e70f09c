name: optional-dependency-away-briefly
about: An optional tool's dependency is down for a quarter of an hour, and agents fall back.
protocols: [2026-07-28]
traffic: 30/m
server: support-desk
faults:
  - { fault: dependency-fails, dependency: recommender, for: 15m }
expect:
  - quiet
