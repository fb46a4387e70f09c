name: gateway-hides-backend
about: The gateway has lost its backend, and answers 200 with no tools.
protocols: [2026-07-28]
faults:
  - { fault: backend-hidden }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: contract_mismatch
  - { page: service, resolves: true }
  - page: workflow
