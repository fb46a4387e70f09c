name: clean-key-rotation
about: The signing key is rotated. Old tokens stay good, and the server fetches the new key when it first meets it.
tags: [oauth]
protocols: [2026-07-28]
credentials: oauth
changes:
  - { at: 5m, rotate_keys: true }
expect:
  - { status: { live: true, ready: true, contract_ok: true, synthetic_ok: true } }
  - quiet
