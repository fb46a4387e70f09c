name: result-not-utf8
about: Results are sent in Latin-1.
protocols: [2026-07-28]
faults:
  - { fault: not-utf8 }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: bad_framing
  - { page: service, resolves: true }
