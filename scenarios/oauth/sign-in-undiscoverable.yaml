name: sign-in-undiscoverable
about: A 401 has no WWW-Authenticate header and the OAuth metadata is gone, so a client cannot find out where to get a token.
tags: [oauth]
protocols: [2026-07-28]
credentials: oauth
faults:
  - { fault: challenge-lost, metadata: false, at: 5m }
expect:
  - { page: service }
