name: forbidden-tool-on-one-replica
about: One of two replicas lists a forbidden tool, on and off.
protocols: [2026-07-28]
server: { replicas: 2 }
faults:
  - { fault: tool-added, name: $forbidden, callers: replica-2, flap: { on: 3m, off: 3m } }
expect:
  - { page: service, resolves: true }
