name: slow-burn
about: Just under one request in two hundred gets a 500, all day.
tags: [thresholds]
# On one tool with 40% of the calls, the failures come evenly. Spread over many, they can bunch up enough to page.
server: support-desk
protocols: [2026-07-28]
agents: [{}]
duration: 18h15m
faults:
  - { fault: server-error, tool: $dependent, share: 1.2%, callers: agents, for: 18h }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: transport_error
  - { ticket: service, within: 18h }
  - quiet: workflow
