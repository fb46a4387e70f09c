name: refresh-fails
about: Users' refresh tokens are refused, so each must sign in again and again. The probe, which has none, stays green.
tags: [oauth]
protocols: [2025-11-25]
credentials: { oauth: { grant: authorization_code } }
faults:
  - { fault: refresh-refused, at: 5m }
expect:
  - { status: { synthetic_ok: true }, outcome: auth_invalid_token }
  - { page: service }
