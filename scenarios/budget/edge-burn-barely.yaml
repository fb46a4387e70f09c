name: edge-burn-barely
about: For hours, a firewall blocks one of the agents' requests in thirty, which the server never sees.
tags: [thresholds]
protocols: [2026-07-28]
duration: 150m
faults:
  - { fault: firewall-blocks, share: 3.1%, callers: agents, for: 140m }
expect:
  - outcome: forbidden
  - { page: service, within: 1h }
