name: proxy-buffers-streams
about: The proxy holds each stream back until it ends, so progress comes only with the result.
protocols: [2025-11-25]
faults:
  - { fault: stream-buffered }
  - { fault: slow-with-progress }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - ticket: service
