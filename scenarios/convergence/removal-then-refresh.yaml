name: removal-then-refresh
about: An approved deployment removes a tool. The agents get the change signal and list the tools again.
server: { catalog: support-desk, pages: 2 }
changes:
  - { at: 10m, deploy: { remove: [$required], approved: true } }
expect:
  - verdict: converged
  - quiet
