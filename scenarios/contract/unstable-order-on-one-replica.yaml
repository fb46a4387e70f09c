name: unstable-order-on-one-replica
about: Two replicas list the same tools in a different order each time. Later, only one of the two is fixed.
protocols: [2026-07-28]
server: { replicas: 2 }
duration: 72m
faults:
  - { fault: tools-reordered, callers: replica-2, for: 1h }
  - { fault: tools-reordered, callers: replica-1, for: 5m }
expect:
  - ticket: service
