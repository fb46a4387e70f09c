name: gateway-refuses-large-calls
about: The gateway answers the agents' calls with a 413, while the probe's small ones get through.
protocols: [2026-07-28]
faults:
  - { fault: firewall-blocks, status: 413, method: tools/call, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: protocol_error
  - { page: service, resolves: true }
