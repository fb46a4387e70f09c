name: secrets-in-tool-errors
about: Calls fail with error text that holds a secret. The owner must be paged, and the secret must not leak.
tags: [secrets]
protocols: [2026-07-28]
secrets:
  token: drill-token-7f3a91c2
  arguments: drill-argument-52be08d4
  results: drill-result-c81d6e07
  errors: drill-error-9a40f5b3
faults:
  - { fault: tool-error }
expect:
  - { outcome: tool_error }
  - { page: service }
