name: fast-burn
about: One call in four fails inside a 200.
faults:
  - { fault: tool-error, share: 25%, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - { page: service, resolves: true }
