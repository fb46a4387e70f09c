name: secrets-behind-a-dependency
about: A dependency hangs. Traces must lead from the agent to the dependency, and must hold no arguments or error text.
tags: [secrets]
protocols: [2026-07-28]
secrets:
  token: drill-token-7f3a91c2
  arguments: drill-argument-52be08d4
  results: drill-result-c81d6e07
  errors: drill-error-9a40f5b3
faults:
  - { fault: dependency-hangs }
expect:
  - { outcome: dependency_timeout }
  - { page: service }
