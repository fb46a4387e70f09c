name: stdout-polluted
about: A library prints a banner on stdout. Some clients skip the line and others give up.
protocols: [2025-11-25]
transport: stdio
traffic: 30/m
faults:
  - { fault: stdout-polluted, at: 5m }
expect:
  - { status: { ready: false }, outcome: bad_framing }
  - { page: service }
