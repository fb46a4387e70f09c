about: The process is gone. Both checks see that.
protocols: [2025-11-25]
duration: 20s
changes: [{ at: 2s, stop: server }]
expect: [{ page: service }]
