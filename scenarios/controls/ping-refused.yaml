name: ping-refused
about: The server answers ping as an unknown method. The agents send a ping every ten seconds.
tags: [handshake]
protocols: [2025-11-25]
agents: [{ ping: 10s }, { ping: 10s }]
faults:
  - { fault: ping-refused }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: protocol_error
  - quiet
