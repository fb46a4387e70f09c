name: discovery-falls-back
about: The server refuses server/discover, so new clients fall back to a handshake that the manifest still allows.
tags: [2026-07-28]
protocols: [2026-07-28]
monitor: { protocols: [2025-11-25] }
faults:
  - { fault: discover-refused }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - ticket: service
