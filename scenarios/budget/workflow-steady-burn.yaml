name: workflow-steady-burn
about: One write in eight is lost while the server reports success, for hours.
server: notebook
protocols: [2026-07-28]
traffic: 12/m
duration: 4h15m
faults:
  - { fault: write-dropped, tool: save_note, share: 12.5%, for: 4h }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: wrong_answer
  - { ticket: workflow, within: 4h }
  - quiet: service
