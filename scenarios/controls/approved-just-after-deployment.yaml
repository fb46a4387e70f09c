name: approved-just-after-deployment
about: A tool's description is reworded, and the manifest approves the change five minutes after its deployment.
protocols: [2026-07-28]
changes:
  - { at: 10m, deploy: { version: 2.0.0, alter: { $required: { description: Reworded for the model. } } } }
  - { at: 15m, approve: true }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - verdict: converged
  - quiet
