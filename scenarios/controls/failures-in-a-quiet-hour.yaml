name: failures-in-a-quiet-hour
about: Three calls in a row fail on a server that gets one a minute.
tags: [thresholds]
protocols: [2026-07-28]
traffic: { at_most: 1/m }
faults:
  - { fault: tool-error, callers: agents, times: 3 }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: tool_error
  - quiet
