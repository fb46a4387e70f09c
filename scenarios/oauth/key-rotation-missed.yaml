name: key-rotation-missed
about: The signing key is rotated, but a cache goes on giving the server only the old key.
tags: [oauth]
protocols: [2026-07-28]
credentials: oauth
faults:
  - { fault: keys-stale, at: 5m }
changes:
  - { at: 5m, rotate_keys: true }
expect:
  - { status: { live: true, ready: true, synthetic_ok: false }, outcome: auth_invalid_token }
  - { page: service }
