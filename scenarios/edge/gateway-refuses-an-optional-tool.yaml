name: gateway-refuses-an-optional-tool
about: The gateway answers calls to an optional tool with a 413. Agents fall back, so the service's owner must not be disturbed.
tags: [thresholds]
server: support-desk
protocols: [2026-07-28]
faults:
  - { fault: firewall-blocks, status: 413, tool: $optional, callers: agents }
expect:
  - outcome: protocol_error
  - ticket: workflow
  - quiet: service
