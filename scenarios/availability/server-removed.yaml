name: server-removed
about: Every replica leaves service discovery for half an hour, so the server's `up` is not 0 but absent.
tags: [discovery]
protocols: [2026-07-28]
changes:
  - { at: 10m, remove: server }
  - { at: 40m, start: server }
expect:
  - outcome: transport_error
  - { page: service, resolves: true }
