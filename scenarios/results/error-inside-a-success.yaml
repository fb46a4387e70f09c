name: error-inside-a-success
about: A failure comes back as ordinary text, so every error rate stays at zero.
server: notebook
protocols: [2025-11-25]
faults:
  - { fault: error-as-success }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: wrong_answer
  - { page: service, resolves: true }
