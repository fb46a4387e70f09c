name: firewall-blocks-agents
about: A firewall blocks the agents, and lets the probe through.
protocols: [2026-07-28]
faults:
  - { fault: firewall-blocks, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: forbidden
  - { page: service, resolves: true }
