about: The dependency stops answering.
protocols: [2026-07-28]
faults: [{ fault: dependency-hangs }]
expect: [{ page: service }]
