name: a-few-slow-calls
about: One call in thirty takes six seconds longer.
protocols: [2026-07-28]
traffic: 30/m
faults:
  - { fault: slow-handler, by: 6s, share: 3.3%, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - quiet
