name: wrong-audience
about: New tokens are issued for the origin and not for the endpoint, so renewing one never helps.
tags: [oauth]
protocols: [2026-07-28]
credentials: oauth
faults:
  - { fault: audience-wrong, at: 5m }
expect:
  - { status: { live: true, ready: true, synthetic_ok: false }, outcome: auth_invalid_token }
  - { page: service }
