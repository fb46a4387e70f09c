name: restarts-with-many-sessions
about: Each of six restarts costs eight agents their sessions. They get a 404, as they should, and open new ones.
tags: [sessions, thresholds]
protocols: [2025-11-25]
traffic: { at_most: 12/m }
agents: [{}, {}, {}, {}, {}, {}, {}, {}]
changes:
  - { at: 10m, restart: server }
  - { at: 12m, restart: server }
  - { at: 14m, restart: server }
  - { at: 16m, restart: server }
  - { at: 18m, restart: server }
  - { at: 20m, restart: server }
expect:
  - outcome: protocol_error
  - quiet: service
