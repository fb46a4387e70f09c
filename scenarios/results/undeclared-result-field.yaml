name: undeclared-result-field
about: A fifth of one tool's results hold a field that its outputSchema forbids.
server: support-desk
protocols: [2025-11-25]
faults:
  - { fault: invalid-output, how: extra-key, tool: $synthetic, share: 20%, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: invalid_result
  - { page: service, resolves: true }
