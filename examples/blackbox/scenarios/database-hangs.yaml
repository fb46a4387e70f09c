about: The tools that need the database time out. Neither check sees that.
protocols: [2025-11-25]
duration: 20s
faults: [{ fault: dependency-hangs, at: 2s }]
expect: [{ page: service }]
