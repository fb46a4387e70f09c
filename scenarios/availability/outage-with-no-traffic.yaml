name: outage-with-no-traffic
about: The server stops being ready at a time when no agent calls it.
protocols: [2026-07-28]
traffic: none
faults:
  - { fault: not-ready }
expect:
  - status: { live: true, ready: false }
  - outcome: transport_error
  - { page: service, resolves: true }
  - quiet: workflow
