name: secrets-on-stdio
about: A server on stdio fails its calls with error text that holds a secret. The secret must not leak.
tags: [stdio, secrets]
transport: stdio
protocols: [2025-11-25]
secrets:
  arguments: drill-argument-52be08d4
  results: drill-result-c81d6e07
  errors: drill-error-9a40f5b3
faults:
  - { fault: tool-error }
expect:
  - { outcome: tool_error }
  - { page: service }
