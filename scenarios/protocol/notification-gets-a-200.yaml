name: notification-gets-a-200
about: The handshake's notification gets a 200 with a body, for which strict clients hang up.
tags: [handshake]
protocols: [2025-11-25]
faults:
  - { fault: notification-answered }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: protocol_error
  - { page: service, resolves: true }
