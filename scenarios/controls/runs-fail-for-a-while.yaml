name: runs-fail-for-a-while
about: A few writes are lost, so one in eight workflows of twelve tasks fails. This lasts less than half an hour.
tags: [thresholds]
protocols: [2026-07-28]
server: notebook
agents: [{ runs: { tasks: 12, approval: 40s } }]
duration: 60m
faults:
  - { fault: write-dropped, tool: save_note, share: 2.2%, for: 26m }
expect:
  - outcome: wrong_answer
  - quiet
