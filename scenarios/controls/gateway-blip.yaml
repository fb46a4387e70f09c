name: gateway-blip
about: The gateway is away for the probe for a minute.
tags: [monitor]
protocols: [2026-07-28]
faults:
  - { fault: gateway-down, callers: probe, for: 1m }
expect:
  - outcome: transport_error
  - quiet
