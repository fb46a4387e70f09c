name: error-with-structured-content
about: Calls fail with an error whose structuredContent doesn't fit the tool's outputSchema.
protocols: [2025-11-25]
faults:
  - { fault: tool-error, structured: true }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: false }
  - outcome: tool_error
  - { page: service, resolves: true }
