name: healthy
about: Nothing is wrong.
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - quiet
