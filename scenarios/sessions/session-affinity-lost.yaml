name: session-affinity-lost
about: The gateway sends every other request of a session to a replica that doesn't know it.
tags: [sessions]
protocols: [2025-11-25]
faults:
  - { fault: affinity-lost }
expect:
  - status: { live: true, ready: true, synthetic_ok: false }
  - outcome: protocol_error
  - { page: service, resolves: true }
