name: errors-for-twenty-minutes
about: For twenty minutes, three calls in a hundred fail and one write in four is lost. That spends under 2% of each error budget.
tags: [thresholds]
protocols: [2026-07-28]
server: notebook
duration: 45m
faults:
  - { fault: tool-error, share: 3%, callers: agents, for: 22m }
  - { fault: write-dropped, tool: save_note, share: 25%, for: 22m }
expect:
  - quiet
