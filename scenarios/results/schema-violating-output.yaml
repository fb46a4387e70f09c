name: schema-violating-output
about: A tool's results break its own outputSchema, while the server counts them as successes.
faults:
  - { fault: invalid-output, at: 10m, tool: $synthetic }
expect:
  - { status: { live: true, ready: true, synthetic_ok: false }, outcome: invalid_result }
  - { page: service, resolves: true }
