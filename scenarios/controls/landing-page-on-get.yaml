name: landing-page-on-get
about: After a restart the server answers GET with an HTML page, and POST as it should.
tags: [handshake, thresholds]
protocols: [2025-11-25]
agents: [{ refresh: 5m, listen: false }, { refresh: 5m, listen: false }]
faults:
  - { fault: get-refused, how: html, for: 3m }
changes:
  - { at: 10m, restart: server }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: protocol_error
  - verdict: converged
  - quiet
