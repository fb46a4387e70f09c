name: tool-name-refused-by-model
about: An approved tool has a dot in its name. MCP allows that, but the model's API refuses it.
server: support-desk
protocols: [2025-11-25]
monitor:
  clients: [{ name: strict-host, namePunctuation: _- }]
changes:
  - { at: 10m, deploy: { add: [{ name: orders.find, annotations: { readOnlyHint: true } }], approved: true } }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: true }
  - outcome: contract_mismatch
  - page: service
