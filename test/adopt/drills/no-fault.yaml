about: Nothing goes wrong.
protocols: [2026-07-28]
expect: [quiet]
