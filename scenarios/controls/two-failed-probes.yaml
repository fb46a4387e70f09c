name: two-failed-probes
about: Two probes in a row fail from every vantage point. Later, two fail through the gateway. Later still, two find a tool missing.
tags: [monitor]
protocols: [2026-07-28]
duration: 55m
faults:
  - { fault: server-error, callers: probe, for: 2m }
  - { fault: gateway-down, callers: probe, at: 25m, for: 2m }
  - { fault: tool-removed, callers: probe, at: 40m, for: 2m }
expect:
  - quiet
