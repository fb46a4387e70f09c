name: gateway-blip
about: For a minute, the probe cannot reach the gateway.
tags: [monitor]
protocols: [2026-07-28]
faults:
  - { fault: gateway-down, callers: probe, for: 1m }
expect:
  - outcome: transport_error
  - quiet
