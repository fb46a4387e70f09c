name: long-runs-fail
about: A few writes are lost. The tasks stay within their budget, but a run has twelve of them, and one run in six fails.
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
