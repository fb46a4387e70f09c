name: agent-never-reconnects
about: After a restart the server rightly answers old sessions with a 404, and the agents never open new ones.
tags: [sessions]
protocols: [2025-11-25]
agents: [{ reconnect: false }, { reconnect: false }]
changes:
  - { at: 10m, restart: server }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: protocol_error
  - page: workflow
  - quiet: service
