name: long-runs-fail
about: A few writes are lost. Single tasks stay within their error budget, but one in six workflows of twelve tasks fails.
tags: [thresholds]
protocols: [2026-07-28]
server: notebook
agents: [{ runs: { tasks: 12, approval: 40s } }]
duration: 85m
faults:
  - { fault: write-dropped, tool: save_note, share: 3%, for: 50m }
expect:
  - outcome: wrong_answer
  - { ticket: workflow, within: 50m, resolves: true }
