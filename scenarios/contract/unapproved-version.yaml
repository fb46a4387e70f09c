name: unapproved-version
about: The server's version changes with no approval. Nothing else in its answers changes.
protocols: [2025-11-25]
changes:
  - { at: 10m, deploy: { version: 99.0.0 } }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - ticket: service
  - quiet: workflow
