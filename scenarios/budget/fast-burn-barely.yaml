name: fast-burn-barely
about: One request in fifty gets a 500, which spends 2% of a month's budget in under an hour.
tags: [thresholds]
protocols: [2026-07-28]
duration: 90m
faults:
  - { fault: server-error, share: 2%, callers: agents, for: 1h }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: transport_error
  - { page: service, within: 1h, resolves: true }
  - quiet: workflow
