name: secrets-on-stdio
about: A child process fails its calls with error text that holds a secret, and none comes out.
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
