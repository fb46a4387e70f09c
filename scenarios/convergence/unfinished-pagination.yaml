name: unfinished-pagination
about: The agents stop after the first of two pages, which matches what they offer.
server: { catalog: support-desk, pages: 2 }
agents:
  - { pages: first }
  - { pages: first }
expect:
  - verdict: incomplete
