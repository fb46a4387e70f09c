name: authorization-server-down
about: Nobody can get a token, and those in use expire one by one.
tags: [oauth]
protocols: [2026-07-28]
credentials: oauth
faults:
  - { fault: authorization-server-down, at: 5m }
expect:
  - { status: { live: true, ready: true, synthetic_ok: false }, outcome: auth_invalid_token }
  - { page: service }
