name: dependency-timeout
about: The dependency behind two in five calls hangs, so those calls fail inside a 200.
faults:
  - { fault: dependency-hangs, at: 10m, tool: $dependent }
expect:
  - { status: { live: true, ready: true }, outcome: dependency_timeout }
  - { page: service, resolves: true }
