name: dependency-hangs-with-no-timeout
about: Two calls in five need a dependency, which hangs. The server has no timeout, so the agents give up first.
server: { dependency_timeout: none, dependencies: {} }
protocols: [2026-07-28]
faults:
  - { fault: dependency-hangs, tool: $dependent }
expect:
  - { status: { live: true, ready: true }, outcome: timeout }
  - page: service
