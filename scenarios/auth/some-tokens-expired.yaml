name: some-tokens-expired
about: One request in six carries an expired token, while the probe's token is still good.
protocols: [2026-07-28]
faults:
  - { fault: token-expired, share: 16%, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: auth_invalid_token
  - { page: service, resolves: true }
