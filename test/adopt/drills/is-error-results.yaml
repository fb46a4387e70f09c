about: Half of the tool calls give an isError result, in an HTTP 200.
protocols: [2026-07-28]
faults: [{ fault: tool-error, share: 50% }]
expect: [{ page: service }]
