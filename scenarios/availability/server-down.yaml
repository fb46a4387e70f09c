name: server-down
about: The server's process ends, and nothing restarts it for half an hour.
protocols: [2025-11-25]
changes:
  - { at: 10m, stop: server }
  - { at: 40m, start: server }
expect:
  - outcome: transport_error
  - { page: service, resolves: true }
