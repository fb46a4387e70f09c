name: silent-downgrade
about: The server answers every handshake with an older version, which the manifest still allows.
tags: [2025-11-25]
protocols: [2025-11-25]
monitor: { protocols: [2025-06-18] }
faults:
  - { fault: version-downgraded }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - ticket: service
