name: any-version-claimed
about: The server agrees to any version that a client names, even an invented one.
tags: [handshake]
protocols: [2025-11-25]
faults:
  - { fault: version-echoed }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - ticket: service
  - quiet: workflow
