name: low-burn-for-two-hours
about: One call in ninety fails, and one write in twelve is lost. Both end before they have spent 5% of a budget.
tags: [thresholds]
protocols: [2026-07-28]
server: notebook
duration: 175m
faults:
  - { fault: tool-error, share: 1.1%, callers: agents, for: 160m }
  - { fault: write-dropped, tool: save_note, share: 8%, for: 160m }
expect:
  - quiet
