name: chatty-stderr
about: Each server process writes 256 KiB to stderr before it replies. That is legal, and harms no client that reads stderr.
tags: [stdio, thresholds]
protocols: [2026-07-28]
transport: stdio
faults:
  - { fault: stderr-floods, at: 5m, for: 15m }
duration: 25m
expect:
  - { status: { live: true, ready: true, contract_ok: true, synthetic_ok: true } }
  - quiet
