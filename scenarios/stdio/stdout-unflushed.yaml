name: stdout-unflushed
about: The server never flushes stdout, so its replies arrive only when stdin closes. A check that closes stdin first would pass.
tags: [stdio]
protocols: [2025-11-25]
transport: stdio
faults:
  - { fault: stdout-unflushed, at: 5m }
expect:
  - { status: { live: false, ready: false }, outcome: timeout }
  - { page: service }
