name: null-structured-content
about: "Results have `structuredContent: null`, for which clients before 2026-07-28 throw."
tags: [handshake]
protocols: [2025-11-25]
traffic: { default: 30/m }
faults:
  - { fault: null-field, field: structuredContent }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: invalid_result
  - { page: service, resolves: true }
