name: routing-headers-lost
about: The proxy drops the Mcp-Method and Mcp-Name headers, so the server refuses every request.
tags: [2026-07-28]
protocols: [2026-07-28]
faults:
  - { fault: routing-headers-stripped }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: protocol_error
  - { page: service, resolves: true }
