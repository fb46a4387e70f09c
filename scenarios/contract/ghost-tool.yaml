name: ghost-tool
about: A deployment that nobody approved renames a busy tool, and sends no change signal.
protocols: [2026-07-28]
changes:
  - { at: 10m, deploy: { rename: { $dependent: $dependent_v2 }, signal: false } }
expect:
  - status: { live: true, ready: true, contract_ok: false }
  - outcome: unknown_tool
  - verdict: stale
  - page: service
