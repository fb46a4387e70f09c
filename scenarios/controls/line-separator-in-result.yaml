name: line-separator-in-result
about: Results hold a raw U+2028, in a stream that names no charset.
faults:
  - { fault: raw-unicode }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - quiet
