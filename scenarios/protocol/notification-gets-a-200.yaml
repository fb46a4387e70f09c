name: notification-gets-a-200
about: The server answers notifications/initialized with a 200 and a body, which makes strict clients disconnect.
tags: [handshake]
protocols: [2025-11-25]
faults:
  - { fault: notification-answered }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: protocol_error
  - { page: service, resolves: true }
