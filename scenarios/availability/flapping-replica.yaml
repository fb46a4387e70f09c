name: flapping-replica
about: One of two replicas fails two probes in five.
protocols: [2026-07-28]
server: { replicas: 2 }
duration: 72m
faults:
  - { fault: server-error, callers: replica-2, flap: { on: 2m, off: 3m }, for: 1h }
expect:
  - ticket: service
