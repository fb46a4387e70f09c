name: answers-cross-over
about: Two calls that overlap with the same id get each other's data.
server: notebook
protocols: [2025-11-25]
faults:
  - { fault: answers-crossed }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: wrong_answer
  - { page: service, resolves: true }
