name: healthy-stdio
about: Each agent and each probe starts a healthy server as its own child process.
tags: [stdio]
transport: stdio
expect:
  - { status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }, verdict: converged }
  - quiet
