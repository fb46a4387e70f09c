name: exit-at-start
about: The process exits with code 1 before it answers, while every agent still offers its tools.
tags: [stdio]
protocols: [2026-07-28]
transport: stdio
faults:
  - { fault: process-exits, at: 5m }
expect:
  - { status: { live: false, ready: false }, outcome: transport_error }
  - { page: service }
