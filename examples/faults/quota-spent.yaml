about: The quota of a paid API runs out after 100 calls.
faults:
  - { fault: ./quota-spent.mjs, with: { calls: 100 } }
expect:
  - { outcome: tool_error }
  - { page: service, resolves: true }
