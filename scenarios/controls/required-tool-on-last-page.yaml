name: required-tool-on-last-page
about: The catalog comes in three pages, and everyone reads all of them.
server: { pages: 3 }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - verdict: converged
  - quiet
