name: one-failed-probe
about: One probe fails from every vantage point, and no agent notices.
tags: [monitor]
faults:
  - { fault: server-error, callers: probe, for: 1m }
expect:
  - status: { live: true, ready: true }
  - outcome: transport_error
  - quiet
