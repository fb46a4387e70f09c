name: no-list-changed
about: The catalog never changes, but the agents can't know that. There is no change signal, no refresh policy and no TTL.
server: { list_changed: false, ttl: 0s }
agents:
  - { refresh: never }
  - { refresh: never }
expect:
  - verdict: unverifiable
