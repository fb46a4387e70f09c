name: rate-limited
about: The quota is used up, and every request through the gateway gets a 429.
faults:
  - { fault: rate-limited, retry_after: 30s }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: rate_limited
  - { page: service, resolves: true }
