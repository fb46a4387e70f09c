name: short-runs-mostly-succeed
about: A few writes are lost. A run has only five tasks, so one run in fourteen fails.
tags: [thresholds]
protocols: [2026-07-28]
server: notebook
agents: [{ runs: { tasks: 5 } }]
duration: 60m
faults:
  - { fault: write-dropped, tool: save_note, share: 3%, for: 45m }
expect:
  - outcome: wrong_answer
  - quiet
