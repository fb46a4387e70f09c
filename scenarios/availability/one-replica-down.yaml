name: one-replica-down
about: One of two replicas stops for good, and the gateway sends everything to the other.
server: { replicas: 2 }
protocols: [2026-07-28]
changes:
  - { at: 10m, stop: replica-2 }
expect:
  - status: { live: false, ready: false }
  - outcome: transport_error
  - ticket: service
  - quiet: workflow
