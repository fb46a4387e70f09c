about: Every tool call takes 20 seconds longer.
protocols: [2026-07-28]
faults: [{ fault: slow-handler, by: 20s }]
expect: [{ page: service }]
