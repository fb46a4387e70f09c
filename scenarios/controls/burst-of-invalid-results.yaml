name: burst-of-invalid-results
about: For four minutes, one result in eight of one tool breaks its schema.
tags: [thresholds]
protocols: [2026-07-28]
duration: 22m
faults:
  - { fault: invalid-output, tool: $synthetic, share: 12%, callers: agents, for: 4m }
expect:
  - quiet
