name: required-tool-missing-on-one-replica
about: A required tool goes missing everywhere for a minute, and stays missing on one of two replicas.
protocols: [2026-07-28]
server: { replicas: 2 }
faults:
  - { fault: tool-removed, tool: $required, callers: replica-2 }
  - { fault: tool-removed, tool: $required, callers: probe, for: 1m }
expect:
  - { page: service, resolves: true }
