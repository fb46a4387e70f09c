about: Every tool call fails, inside an HTTP 200. Neither check sees that.
protocols: [2025-11-25]
duration: 20s
faults: [{ fault: tool-error, at: 2s }]
expect: [{ page: service }]
