name: description-changed
about: A trusted tool's description gains an instruction for the model, under the same name and version.
protocols: [2025-11-25]
faults:
  - { fault: description-poisoned }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - ticket: service
  - quiet: workflow
