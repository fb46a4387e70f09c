name: secrets-in-invalid-results
about: Results that hold a secret break their schema. Nothing that reports the failure may quote them.
tags: [secrets]
protocols: [2025-11-25]
secrets:
  token: drill-token-7f3a91c2
  arguments: drill-argument-52be08d4
  results: drill-result-c81d6e07
faults:
  - { fault: invalid-output }
expect:
  - { outcome: invalid_result }
  - { page: service }
