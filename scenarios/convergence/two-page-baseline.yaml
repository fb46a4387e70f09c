name: two-page-baseline
about: The catalog comes in two pages, and the agents read both.
server: { pages: 2 }
expect:
  - verdict: converged
  - quiet
