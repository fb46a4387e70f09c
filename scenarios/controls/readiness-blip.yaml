name: readiness-blip
about: The probe finds the server not ready for a minute.
tags: [monitor]
protocols: [2025-11-25]
faults:
  - { fault: not-ready, callers: probe, for: 1m }
expect:
  - outcome: transport_error
  - quiet
