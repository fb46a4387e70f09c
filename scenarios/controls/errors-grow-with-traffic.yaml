name: errors-grow-with-traffic
about: Traffic grows fiftyfold. About 1% of requests fail in the server and another 1% at the gateway, and some writes are lost.
tags: [thresholds]
protocols: [2026-07-28]
server: notebook
duration: 25m
traffic: { at_most: 12/m }
faults:
  - { fault: tool-error, share: 1.1%, callers: agents, for: 13m }
  - { fault: firewall-blocks, share: 1.1%, callers: agents, for: 13m }
  - { fault: write-dropped, tool: save_note, share: 7%, for: 13m }
changes:
  - { at: 10m, traffic: 50x }
expect:
  - quiet
