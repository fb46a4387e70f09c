name: a-few-slow-calls
about: One call in fifteen takes six seconds longer.
tags: [thresholds]
protocols: [2026-07-28]
faults:
  - { fault: slow-handler, by: 6s, share: 6.7%, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - quiet
