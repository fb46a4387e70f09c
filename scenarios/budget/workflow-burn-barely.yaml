name: workflow-burn-barely
about: One write in five is lost while the server reports success, which spends 2% of the workflow's budget in an hour.
tags: [thresholds]
protocols: [2026-07-28]
server: notebook
duration: 72m
faults:
  - { fault: write-dropped, tool: save_note, share: 22%, for: 1h }
expect:
  - outcome: wrong_answer
  - { page: workflow, within: 1h }
