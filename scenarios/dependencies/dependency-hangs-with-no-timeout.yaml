name: dependency-hangs-with-no-timeout
about: The dependency behind two in five calls hangs, and the server waits for ever, so the agents give up first.
server: { dependency_timeout: none, dependencies: {} }
protocols: [2026-07-28]
faults:
  - { fault: dependency-hangs, tool: $dependent }
expect:
  - { status: { live: true, ready: true }, outcome: timeout }
  - page: service
