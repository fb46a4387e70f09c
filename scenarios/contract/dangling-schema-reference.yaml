name: dangling-schema-reference
about: One tool's outputSchema refers to a definition that isn't there.
protocols: [2025-11-25]
faults:
  - { fault: dangling-ref }
expect:
  - status: { live: true, ready: true, contract_ok: false }
  - outcome: contract_mismatch
  - { page: service, resolves: true }
