name: errors-for-twenty-minutes
about: Three calls in a hundred fail for twenty minutes, and one write in four is lost. Neither budget loses 2%.
tags: [thresholds]
protocols: [2026-07-28]
server: notebook
duration: 45m
faults:
  - { fault: tool-error, share: 3%, callers: agents, for: 22m }
  - { fault: write-dropped, tool: save_note, share: 25%, for: 22m }
expect:
  - quiet
