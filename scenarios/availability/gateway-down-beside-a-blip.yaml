name: gateway-down-beside-a-blip
about: The gateway is down, and meanwhile one probe of a replica fails.
protocols: [2026-07-28]
server: { replicas: 2 }
faults:
  - { fault: gateway-down }
  - { fault: server-error, callers: replica-2, for: 1m }
expect:
  - { page: service, resolves: true }
