name: session-leak
about: Sessions are never freed, until there is no room for a new one.
tags: [sessions]
protocols: [2025-11-25]
faults:
  - { fault: sessions-leak }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: transport_error
  - { page: service, resolves: true }
  - quiet: workflow
