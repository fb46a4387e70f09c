name: two-failed-probes
about: Two checks in a row fail from every vantage point, later two through the gateway, and later two miss a tool.
tags: [monitor]
protocols: [2026-07-28]
duration: 55m
faults:
  - { fault: server-error, callers: probe, for: 2m }
  - { fault: gateway-down, callers: probe, at: 25m, for: 2m }
  - { fault: tool-removed, callers: probe, at: 40m, for: 2m }
expect:
  - quiet
