name: heartbeat-through-an-outage
about: The server stops for good. The heartbeat must go on reaching the dead man's switch, and no other receiver.
tags: [opt-in]
protocols: [2026-07-28]
changes:
  - { at: 10m, stop: server }
expect:
  - heartbeat
