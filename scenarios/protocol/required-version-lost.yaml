name: required-version-lost
about: The server doesn't know server/discover any more, and the manifest allows no older version.
tags: [2026-07-28]
protocols: [2026-07-28]
faults:
  - { fault: discover-refused, how: method-not-found }
expect:
  - status: { live: true, ready: true, contract_ok: false, synthetic_ok: true }
  - outcome: contract_mismatch
  - { page: service, resolves: true }
