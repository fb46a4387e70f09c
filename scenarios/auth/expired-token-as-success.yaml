name: expired-token-as-success
about: An expired token can still connect and list tools. Each call reports the expiry as ordinary text, in a successful result.
server: notebook
protocols: [2026-07-28]
faults:
  - { fault: error-as-success, text: "Authorization required. Please sign in again." }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: wrong_answer
  - { page: service, resolves: true }
