name: partial-rollout
about: An approved rollout stalls at one of two replicas, so the catalog has two digests.
server: { replicas: 2 }
protocols: [2026-07-28]
changes:
  - at: 10m
    deploy: { alter: { $required: { description: Reworded for the model. } }, replicas: [replica-1], approved: true }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - ticket: service
