name: unapproved-write-tool
about: A server that should only read starts to list a tool that deletes.
protocols: [2026-07-28]
faults:
  - { fault: tool-added, name: purge_records }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: true }
  - outcome: contract_mismatch
  - { page: service, resolves: true }
  - quiet: workflow
