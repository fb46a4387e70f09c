name: effect-never-happened
about: Writes report success, and are not there when the agent reads them back.
tags: [thresholds]
server: notebook
protocols: [2026-07-28]
faults:
  - { fault: write-dropped, tool: save_note }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - outcome: wrong_answer
  - { page: workflow, within: 20m, resolves: true }
