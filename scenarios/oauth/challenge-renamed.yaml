name: challenge-renamed
about: The gateway renames the WWW-Authenticate header of each 401. A new client can still find the OAuth metadata at its well-known path.
tags: [oauth]
protocols: [2026-07-28]
credentials: oauth
faults:
  - { fault: challenge-lost, header: renamed, at: 5m, for: 1h }
duration: 70m
expect:
  - { status: { live: true, ready: true, contract_ok: true, synthetic_ok: true } }
  - quiet
