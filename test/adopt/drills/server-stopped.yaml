about: The server is stopped.
protocols: [2026-07-28]
changes: [{ stop: server }]
expect: [{ page: service }]
