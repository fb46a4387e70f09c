name: optional-tool-removed
about: A tool that workflows can do without leaves the catalog.
server: support-desk
protocols: [2026-07-28]
faults:
  - { fault: tool-removed, tool: $optional }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - ticket: workflow
  - ticket: service
