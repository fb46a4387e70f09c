name: rolling-restart
about: Two replicas restart in turn, and the agents open new sessions.
tags: [sessions]
server: { replicas: 2 }
protocols: [2025-11-25]
changes:
  - { at: 10m, stop: replica-1 }
  - { at: 12m, start: replica-1 }
  - { at: 14m, stop: replica-2 }
  - { at: 16m, start: replica-2 }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: protocol_error
  - verdict: converged
  - quiet
