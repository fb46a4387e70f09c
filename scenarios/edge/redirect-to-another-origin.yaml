name: redirect-to-another-origin
about: The endpoint redirects to its own path with a trailing slash, on another origin.
protocols: [2025-11-25]
faults:
  - { fault: redirected }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: false }
  - outcome: transport_error
  - { page: service, resolves: true }
