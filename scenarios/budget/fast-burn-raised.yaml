name: fast-burn-raised
about: One call in four makes its tool raise an exception, which the server turns into an error result.
protocols: [2026-07-28]
faults:
  - { fault: tool-raises, share: 25%, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - { page: service, resolves: true }
