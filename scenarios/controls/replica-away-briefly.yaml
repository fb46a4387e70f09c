name: replica-away-briefly
about: One of two replicas is down for five minutes.
protocols: [2026-07-28]
server: { replicas: 2 }
changes:
  - { at: 10m, stop: replica-2 }
  - { at: 15m, start: replica-2 }
expect:
  - quiet
