name: no-tools-offered
about: The agents are shown an empty catalog while they have work to do, and the probe is shown the full one.
faults:
  - { fault: backend-hidden, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: contract_mismatch
  - { page: workflow, resolves: true }
