name: ghost-tool-as-tool-error
about: A busy tool is renamed with no approval and no change signal. Calls to its old name get an error result.
protocols: [2025-11-25]
faults:
  - { fault: unknown-tool-in-result }
changes:
  - { at: 10m, deploy: { rename: { $dependent: $dependent_v2 }, signal: false } }
expect:
  - status: { live: true, ready: true, contract_ok: false }
  - outcome: unknown_tool
  - page: service
