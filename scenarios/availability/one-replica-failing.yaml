name: one-replica-failing
about: One of two replicas answers 500 to every request, and the gateway keeps using it.
server: { replicas: 2 }
protocols: [2026-07-28]
faults:
  - { fault: server-error, replica: replica-2 }
expect:
  - status: { live: true, ready: true, synthetic_ok: false }
  - outcome: transport_error
  - { page: service, resolves: true }
