name: every-revision
about: Clients of each of the five protocol revisions use a healthy server.
protocols: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25, 2026-07-28]
duration: 20m
expect:
  - { status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }, verdict: converged }
  - quiet
