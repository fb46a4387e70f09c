about: Nothing is wrong.
protocols: [2025-11-25]
duration: 20s
expect: [quiet]
