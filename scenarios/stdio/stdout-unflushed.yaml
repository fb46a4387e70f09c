name: stdout-unflushed
about: Replies sit in a buffer. A check that closes stdin first would see them all.
tags: [stdio]
protocols: [2025-11-25]
transport: stdio
faults:
  - { fault: stdout-unflushed, at: 5m }
expect:
  - { status: { live: false, ready: false }, outcome: timeout }
  - { page: service }
