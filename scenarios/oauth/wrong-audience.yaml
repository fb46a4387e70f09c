name: wrong-audience
about: New tokens name the server's origin as their audience, not its endpoint. The server refuses them, so renewing a token never helps.
tags: [oauth]
protocols: [2026-07-28]
credentials: oauth
faults:
  - { fault: audience-wrong, at: 5m }
expect:
  - { status: { live: true, ready: true, synthetic_ok: false }, outcome: auth_invalid_token }
  - { page: service }
