name: refresh-fails
about: Refresh tokens are refused, so users must sign in again and again. The probe uses no refresh token, and keeps passing.
tags: [oauth]
protocols: [2025-11-25]
credentials: { oauth: { grant: authorization_code } }
faults:
  - { fault: refresh-refused, at: 5m }
expect:
  - { status: { synthetic_ok: true }, outcome: auth_invalid_token }
  - { page: service }
