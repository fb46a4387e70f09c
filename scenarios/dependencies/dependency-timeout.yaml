name: dependency-timeout
about: Two calls in five need a dependency, which hangs. Those calls time out and return an error result, with the HTTP status 200.
faults:
  - { fault: dependency-hangs, at: 10m, tool: $dependent }
expect:
  - { status: { live: true, ready: true }, outcome: dependency_timeout }
  - { page: service, resolves: true }
