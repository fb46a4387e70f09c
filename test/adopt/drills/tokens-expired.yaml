about: Every request gets a 401.
protocols: [2026-07-28]
faults: [{ fault: token-expired }]
expect: [{ page: service }]
