name: expired-token-as-tool-error
about: An expired token can still connect and list tools. Each call reports the expiry in an error result, not in a 401.
protocols: [2025-11-25]
faults:
  - { fault: tool-error, text: "Unauthorized: the token has expired." }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: tool_error
  - { page: service, resolves: true }
