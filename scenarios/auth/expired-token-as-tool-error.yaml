name: expired-token-as-tool-error
about: A dead token still opens and lists, and each call says so in an error result instead of a 401.
protocols: [2025-11-25]
faults:
  - { fault: tool-error, text: "Unauthorized: the token has expired." }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: tool_error
  - { page: service, resolves: true }
