name: burst-of-refused-tokens
about: For four minutes, one request in eight carries a token that has just expired.
tags: [thresholds]
protocols: [2026-07-28]
duration: 22m
faults:
  - { fault: token-expired, share: 12%, callers: agents, for: 4m }
expect:
  - quiet
