name: empty-catalog-comes-and-goes
about: The agents are shown an empty catalog, and now and then the full one.
protocols: [2026-07-28]
faults:
  - { fault: backend-hidden, callers: agents, flap: { on: 10m, off: 2m }, for: 22m }
expect:
  - outcome: contract_mismatch
  - { page: workflow, resolves: true }
