name: sign-in-page
about: A proxy answers with its HTML sign-in page, as a 200.
protocols: [2025-11-25]
faults:
  - { fault: sign-in-page }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: bad_framing
  - { page: service, resolves: true }
