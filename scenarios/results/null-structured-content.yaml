name: null-structured-content
about: "One tool's results have `structuredContent: null`, which makes clients of revisions before 2026-07-28 throw."
tags: [handshake]
protocols: [2025-11-25]
faults:
  - { fault: null-field, field: structuredContent, tool: $synthetic }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: invalid_result
  - { page: service, resolves: true }
