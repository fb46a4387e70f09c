about: Every MCP request gets a 401. Only the handshake sees that.
protocols: [2025-11-25]
duration: 20s
faults: [{ fault: token-expired, at: 2s }]
expect: [{ page: service }]
