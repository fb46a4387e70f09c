name: gateway-down
about: The gateway resets every connection, while each replica is well.
server: { replicas: 2 }
protocols: [2026-07-28]
faults:
  - { fault: gateway-down }
expect:
  - status: { live: false, ready: false, synthetic_ok: false }
  - outcome: transport_error
  - { page: service, resolves: true }
