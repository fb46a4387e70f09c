name: unfinished-pagination
about: The agents read only the first of the catalog's two pages, and offer only those tools to their model.
server: { catalog: support-desk, pages: 2 }
agents:
  - { pages: first }
  - { pages: first }
expect:
  - verdict: incomplete
