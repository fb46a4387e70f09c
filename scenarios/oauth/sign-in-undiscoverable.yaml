name: sign-in-undiscoverable
about: The 401 has no challenge and the metadata is gone, so a client that needs a token cannot find out where to get one.
tags: [oauth]
protocols: [2026-07-28]
credentials: oauth
faults:
  - { fault: challenge-lost, metadata: false, at: 5m }
expect:
  - { page: service }
