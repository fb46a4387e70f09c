name: traffic-surge
about: Traffic grows fiftyfold in ten minutes, and the server keeps up.
protocols: [2026-07-28]
traffic: 2/s
changes:
  - { at: 10m, traffic: 4/s }
  - { at: 12m, traffic: 10/s }
  - { at: 14m, traffic: 20/s }
  - { at: 16m, traffic: 40/s }
  - { at: 18m, traffic: 70/s }
  - { at: 20m, traffic: 100/s }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - quiet
