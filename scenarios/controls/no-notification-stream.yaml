name: no-notification-stream
about: After a restart the server answers GET with a 405, and the agents poll.
tags: [handshake]
protocols: [2025-11-25]
agents: [{ refresh: 5m, listen: false }, { refresh: 5m, listen: false }]
faults:
  - { fault: get-refused }
changes:
  - { at: 10m, restart: server }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: protocol_error
  - verdict: converged
  - quiet
