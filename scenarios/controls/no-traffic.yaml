name: no-traffic
about: The agents are connected, and have never made a call.
protocols: [2026-07-28]
traffic: none
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - quiet
