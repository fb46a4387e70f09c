name: required-tool-removed
about: A tool that the manifest requires leaves the catalog.
faults:
  - { fault: tool-removed, at: 10m, tool: $required }
expect:
  - { status: { live: true, ready: true, contract_ok: false }, outcome: contract_mismatch }
  - { page: service, resolves: true }
