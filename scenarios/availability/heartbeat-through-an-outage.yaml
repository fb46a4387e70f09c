name: heartbeat-through-an-outage
about: The server stops for good. Whatever pages, the heartbeat goes on reaching the dead man's switch, and nobody else.
tags: [opt-in]
protocols: [2026-07-28]
changes:
  - { at: 10m, stop: server }
expect:
  - heartbeat
