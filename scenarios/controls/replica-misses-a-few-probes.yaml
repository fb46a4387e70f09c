name: replica-misses-a-few-probes
about: One of two replicas fails one probe in five.
tags: [thresholds]
protocols: [2026-07-28]
server: { replicas: 2 }
faults:
  - { fault: server-error, callers: replica-2, flap: { on: 1m, off: 4m }, for: 30m }
expect:
  - quiet
