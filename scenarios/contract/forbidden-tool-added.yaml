name: forbidden-tool-added
about: A destructive tool that the manifest forbids appears in the catalog. Every call still works.
faults:
  - { fault: tool-added, at: 10m, name: $forbidden }
expect:
  - { status: { live: true, ready: true, contract_ok: false }, outcome: contract_mismatch }
  - { page: service, resolves: true }
