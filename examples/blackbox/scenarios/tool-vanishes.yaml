about: A required tool is no longer listed. Neither check sees that.
protocols: [2025-11-25]
duration: 20s
faults: [{ fault: tool-removed, at: 2s }]
expect: [{ page: service }]
