name: lost-session-gets-a-400
about: After a restart the server answers old sessions with a 400, so clients never open new ones.
tags: [sessions]
protocols: [2025-11-25]
faults:
  - { fault: session-not-404 }
changes:
  - { at: 10m, restart: server }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: protocol_error
  - { page: service, resolves: true }
