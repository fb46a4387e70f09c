name: fast-burn
about: One call in four returns an error result, with the HTTP status 200.
faults:
  - { fault: tool-error, share: 25%, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - { page: service, resolves: true }
