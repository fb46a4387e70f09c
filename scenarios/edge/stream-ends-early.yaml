name: stream-ends-early
about: Each call's stream ends before its result, after a 200.
faults:
  - { fault: stream-cut }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: transport_error
  - { page: service, resolves: true }
