name: list-changed-ignored
about: An approved deployment adds a tool, and one of two agents ignores the change signal.
protocols: [2025-11-25]
agents: [{ name: attentive }, { name: forgetful, refresh: never }]
changes:
  - {
      at: 10m,
      deploy:
        {
          add: [{ name: read_policy, annotations: { readOnlyHint: true }, class: optional, traffic: 0 }],
          approved: true,
        },
    }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - verdict: stale
  - ticket: workflow
  - quiet: service
