name: call-counts-disagree
about: A cache at the edge answers one tool's calls, so clients count more calls than the server does.
protocols: [2026-07-28]
faults:
  - { fault: answers-cached, tool: $synthetic, callers: agents }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - ticket: service
  - quiet: workflow
