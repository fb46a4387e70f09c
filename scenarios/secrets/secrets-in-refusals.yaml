name: secrets-in-refusals
about: A token is refused, and the challenge holds a secret. Neither reaches the page or a trace.
tags: [secrets]
protocols: [2025-11-25]
secrets:
  token: drill-token-7f3a91c2
  arguments: drill-argument-52be08d4
  results: drill-result-c81d6e07
  errors: drill-error-9a40f5b3
faults:
  - { fault: token-expired }
expect:
  - { outcome: auth_invalid_token }
  - { page: service }
