name: flapping-outage
about: The server answers 500 for two minutes out of every three, so no alert's condition holds for long.
protocols: [2026-07-28]
faults:
  - { fault: server-error, flap: { on: 2m, off: 1m } }
expect:
  - status: { live: true, ready: true }
  - outcome: transport_error
  - { page: service, resolves: true }
