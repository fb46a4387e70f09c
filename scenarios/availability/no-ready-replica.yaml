name: no-ready-replica
about: Every replica is running, but none is ready.
server: { replicas: 2 }
protocols: [2026-07-28]
faults:
  - { fault: not-ready }
expect:
  - status: { live: true, ready: false, synthetic_ok: false }
  - outcome: transport_error
  - { page: service, resolves: true }
