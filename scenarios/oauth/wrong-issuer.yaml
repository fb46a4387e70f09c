name: wrong-issuer
about: New tokens name the authorization server's internal address as their issuer.
tags: [oauth]
protocols: [2026-07-28]
credentials: oauth
faults:
  - { fault: issuer-wrong, at: 5m }
expect:
  - { status: { live: true, ready: true, synthetic_ok: false }, outcome: auth_invalid_token }
  - { page: service }
