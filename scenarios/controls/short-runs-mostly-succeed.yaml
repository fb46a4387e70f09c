name: short-runs-mostly-succeed
about: A few writes are lost. One run in fourteen fails in a busy workflow, and two in half an hour in a quiet one.
tags: [thresholds]
protocols: [2026-07-28]
traffic: { default: 30/m }
server: notebook
agents:
  - { runs: { tasks: 5 }, traffic: 5 }
  - { workflow: reports, runs: { tasks: 15 } }
duration: 60m
faults:
  - { fault: write-dropped, tool: save_note, share: 3%, for: 45m }
expect:
  - outcome: wrong_answer
  - quiet
