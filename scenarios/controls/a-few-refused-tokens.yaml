name: a-few-refused-tokens
about: For five minutes, one request in thirty carries a token that has just expired.
tags: [thresholds]
protocols: [2026-07-28]
faults:
  - { fault: token-expired, share: 3.3%, callers: agents, for: 5m }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: auth_invalid_token
  - quiet
