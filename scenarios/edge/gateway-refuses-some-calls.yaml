name: gateway-refuses-some-calls
about: The gateway answers two in five of the agents' calls with a 413. The server sees only the rest, which succeed.
protocols: [2026-07-28]
faults:
  - { fault: firewall-blocks, status: 413, method: tools/call, callers: agents, share: 0.4 }
expect:
  - outcome: protocol_error
  - { page: service, resolves: true }
