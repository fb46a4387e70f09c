name: workflow-steady-burn
about: For hours, one write in four is lost during every other ten minutes, while the server reports success.
tags: [thresholds]
server: notebook
protocols: [2026-07-28]
duration: 4h15m
faults:
  - { fault: write-dropped, tool: save_note, share: 25%, flap: { on: 10m, off: 10m }, for: 4h }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: wrong_answer
  - { ticket: workflow, within: 4h }
  - quiet: service
