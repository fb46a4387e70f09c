name: stdout-polluted
about: A library prints a banner on stdout. Some clients skip the line and others give up.
tags: [stdio]
protocols: [2025-11-25]
transport: stdio
faults:
  - { fault: stdout-polluted, at: 5m }
expect:
  - { status: { ready: false }, outcome: bad_framing }
  - { page: service }
