name: list-changed-storm
about: The gateway's catalog flickers between full and partial, with a change signal each time.
protocols: [2025-11-25]
faults:
  - { fault: catalog-flaps }
expect:
  - status: { live: true, ready: true }
  - outcome: contract_mismatch
  - { page: service, resolves: true }
