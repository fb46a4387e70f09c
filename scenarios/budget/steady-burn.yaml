name: steady-burn
about: For hours, one call in forty fails during every other ten minutes.
tags: [thresholds]
protocols: [2026-07-28]
duration: 5h
faults:
  - { fault: tool-error, share: 2.5%, flap: { on: 10m, off: 10m }, callers: agents, for: 4h }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - { page: service, within: 4h }
  - quiet: workflow
