name: lost-session-would-get-a-400
about: The server would answer a lost session with a 400, but no agent has lost one yet.
tags: [sessions]
protocols: [2025-11-25]
duration: 72m
faults:
  - { fault: session-not-404, for: 1h }
expect:
  - ticket: service
