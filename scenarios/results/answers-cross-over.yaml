name: answers-cross-over
about: Two overlapping calls have the same request id, and one caller gets the other's result.
server: notebook
protocols: [2025-11-25]
faults:
  - { fault: answers-crossed }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: wrong_answer
  - { page: service, resolves: true }
