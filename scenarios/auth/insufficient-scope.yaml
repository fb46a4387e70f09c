name: insufficient-scope
about: The tokens lack the scope of one busy tool, which the probe doesn't call.
protocols: [2026-07-28]
faults:
  - { fault: scope-missing, tool: $dependent }
expect:
  - status: { live: true, ready: true, contract_ok: true }
  - outcome: auth_insufficient_scope
  - { page: service, resolves: true }
