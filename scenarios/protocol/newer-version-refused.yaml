name: newer-version-refused
about: The server refuses the version that its clients speak, and offers no other.
tags: [handshake]
protocols: [2025-11-25]
faults:
  - { fault: version-refused }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: protocol_error
  - { page: service, resolves: true }
