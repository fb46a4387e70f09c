name: empty-cursor
about: The cursor of the catalog's second page is the empty string.
faults:
  - { fault: cursor-empty }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - verdict: converged
  - quiet
