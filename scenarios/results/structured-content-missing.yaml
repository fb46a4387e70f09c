name: structured-content-missing
about: A tool that has an outputSchema returns only text.
server: support-desk
protocols: [2026-07-28]
faults:
  - { fault: invalid-output, how: text-only, tool: $required }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: invalid_result
  - { page: service, resolves: true }
