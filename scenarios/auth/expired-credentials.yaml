name: expired-credentials
about: The monitor's and the agents' tokens expire while the process stays healthy.
faults:
  - { fault: token-expired, at: 10m }
expect:
  - { status: { live: true, ready: true, synthetic_ok: false }, outcome: auth_invalid_token }
  - { page: service, resolves: true }
