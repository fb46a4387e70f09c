name: long-runs-fail
about: A few writes are lost. The tasks stay within their budget, but a run has fifteen of them, and one run in six fails.
tags: [thresholds]
protocols: [2026-07-28]
traffic: { default: 15/m }
server: notebook
agents: [{ runs: { tasks: 15, approval: 40s } }]
duration: 80m
faults:
  - { fault: write-dropped, tool: save_note, share: 2.3%, for: 45m }
expect:
  - outcome: wrong_answer
  - { ticket: workflow, within: 45m, resolves: true }
