name: tokens-expire-and-refresh
about: Access tokens last five minutes, and each SDK trades its refresh token for a new pair.
tags: [oauth]
protocols: [2025-11-25]
credentials: { oauth: { grant: authorization_code } }
expect:
  - { status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }, verdict: converged }
  - quiet
