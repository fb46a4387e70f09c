name: no-list-changed
about: The catalog never changes, but with no signals, no refresh policy and no TTL, nothing says so.
server: { list_changed: false, ttl: 0s }
agents:
  - { refresh: never }
  - { refresh: never }
expect:
  - verdict: unverifiable
