name: secrets-in-refusals
about: A token is refused, and the refusal holds a secret. Neither the token nor the secret may reach a page or a trace.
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
