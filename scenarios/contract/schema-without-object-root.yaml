name: schema-without-object-root
about: One tool's inputSchema loses its object root, so clients reject the whole catalog.
faults:
  - { fault: schema-rootless }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: true }
  - outcome: contract_mismatch
  - { page: service, resolves: true }
