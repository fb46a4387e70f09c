name: exit-after-first-call
about: The process exits with code 0 after one good call, so a check that makes only one call would pass.
tags: [stdio]
protocols: [2025-11-25]
transport: stdio
faults:
  - { fault: process-exits, when: after-call, code: 0, at: 5m }
expect:
  - { status: { live: true, ready: true, synthetic_ok: false }, outcome: transport_error }
  - { page: service }
